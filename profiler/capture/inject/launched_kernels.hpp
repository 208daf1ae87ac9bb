#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profiler/capture/inject/driver.hpp"
#include "profiler/capture/inject/journal.hpp"

namespace gtune {

/// What the tracer knows of a program's kernels beyond CUPTI's records: their traits, their machine code, and
/// the buffers that they are given. Thread-safe.
class LaunchedKernels {
 public:
  struct Kernel {
    KernelTraits traits;
    bool has_independent_threads = false;
  };

  explicit LaunchedKernels(Journal& journal) : journal_{journal} {}

  void on_module(std::string_view cubin);

  /// For a kernel that is about to be launched. The result stays valid.
  const Kernel& on_launch(const char* symbol, void* kernel, void** arguments);

  /// Call once a kernel has run. It may be a node of a graph that was never launched directly.
  KernelTraits on_record(const std::string& symbol);

  /// A launch's index into the spool's operand lists, plus 1. It is 0 if they are not recorded.
  std::uint32_t operands_of(const Kernel& kernel, void** arguments);

 private:
  bool is_on_gpu(std::uint64_t address);

  Journal& journal_;
  std::atomic<std::uint64_t> modules_ = 1;

  std::mutex mutex_;  ///< Guards the members below. The driver is never called under it.
  std::unordered_map<std::size_t, KernelCode> outlines_;  ///< By the hash of the symbol.
  std::map<std::string, Kernel, std::less<>> kernels_;
  std::set<std::string> has_run_;

  std::atomic<std::uint64_t> independent_launches_ = 0;
  std::mutex operands_mutex_;  ///< Guards the member below.
  std::unordered_map<std::uint64_t, bool> gpu_pages_;
};

}  // namespace gtune
