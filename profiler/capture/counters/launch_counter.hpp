#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "profiler/capture/counters/count_files.hpp"
#include "profiler/capture/counters/counter_reader.hpp"
#include "profiler/capture/counters/pc_sampler.hpp"

namespace gtune {

/// Counts and samples the wanted launches of one process, and reports them in the folder. Only `on_module` is
/// thread-safe. A failure becomes a report, and is never thrown.
class LaunchCounter {
 public:
  /// What is to be done with one launch.
  struct Task {
    std::size_t kernel = 0;
    bool is_sampled = false;  ///< Otherwise it is counted.
  };

  struct Context {
    CUcontext handle = nullptr;
    std::uint32_t id = 0;  ///< Unlike the handle, it changes with a reset.
  };

  explicit LaunchCounter(std::string folder);
  ~LaunchCounter();

  /// Call for each new context. While samples are wanted, a sampler must exist whenever kernels are loaded.
  void watch_loading(CUcontext context);
  void on_context_ending(CUcontext context) { idle_samplers_.erase(context); }
  void on_process_ending() { idle_samplers_.clear(); }

  /// Keeps the cubins in which samples can fall.
  void on_module(std::string_view cubin) const;

  /// The wanted kernel that this launch is of, unless that needs no more launches.
  [[nodiscard]] std::optional<std::size_t> find(const LaunchShape& shape, const char* symbol);
  /// Call for every launch that `find` knows.
  [[nodiscard]] std::optional<Task> task_for_next_launch_of(std::size_t kernel);

  /// If it returns true, launch the kernel and call `end`.
  [[nodiscard]] bool begin(Task task, Context context);
  void end();

  void fail(std::size_t kernel, const std::string& reason) const;
  void fail_all(const std::string& reason) const;

 private:
  struct Measuring;

  const std::string folder_;
  const std::vector<WantedKernel> wanted_;
  std::vector<std::int64_t> launches_;
  std::map<std::string, std::string> names_;
  std::map<std::uint32_t, CounterReader> readers_;  ///< By context.
  std::map<CUcontext, PcSampler> idle_samplers_;
  std::unique_ptr<Measuring> measuring_;
};

}  // namespace gtune
