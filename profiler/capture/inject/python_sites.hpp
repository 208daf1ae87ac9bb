#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "profiler/capture/inject/journal.hpp"
#include "profiler/capture/inject/python_frames.hpp"

namespace gtune {

/// Gives each CUDA call of a Python program its line of the script. Only the first call from each position
/// costs a backtrace. Thread-safe.
class PythonSites {
 public:
  /// Call on the thread that starts CUDA.
  PythonSites(PythonFrames frames, Journal& journal);

  /// For a call of the calling thread. `function` is its label, and `kernel` is null unless it is a launch.
  [[nodiscard]] std::uint32_t site_of_call(std::uint32_t function, const char* kernel);

  /// Records where the script is now, which shows what it does while the GPU waits. Call from any thread.
  void sample();

 private:
  void follow(PythonThread thread);
  std::uint32_t site_at(std::uint64_t position, const auto& read_call);

  const PythonFrames frames_;
  Journal& journal_;
  const std::uint32_t overhead_label_;
  const std::uint32_t sample_label_;

  /// The Python thread that last launched a kernel, with its lane and the site of its last call.
  std::atomic<PythonThread> script_{};
  std::atomic<std::uint32_t> script_lane_ = 0;
  std::atomic<std::uint32_t> script_site_ = 0;

  std::mutex mutex_;  ///< Guards the member below.
  std::unordered_map<std::uint64_t, std::uint32_t> sites_;
};

}  // namespace gtune
