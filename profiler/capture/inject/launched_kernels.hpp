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

  /// Call when code is unloaded, because its kernels' handles may then pass to other kernels.
  void forget_handles();

  /// For a kernel that is about to be launched. The result stays valid.
  const Kernel& on_launch(const char* symbol, void* kernel, void** arguments);

  /// Call once a kernel has run. It may be a node of a graph that was never launched directly.
  KernelTraits on_record(const std::string& symbol);

  /// A launch's index into the spool's operand lists, plus 1. It is 0 if they are not recorded.
  std::uint32_t operands_of(const Kernel& kernel, void** arguments);

 private:
  const Kernel& look_up(const char* symbol, void* kernel, void** arguments);
  bool is_on_gpu(std::uint64_t address);

  Journal& journal_;
  std::atomic<std::uint64_t> module_changes_ = 1;

  std::mutex mutex_;  ///< Guards the members below. The driver is never called under it.
  std::unordered_map<std::size_t, KernelCode> outlines_;  ///< By the hash of the symbol.
  /// By symbol and by the sizes of the parameters. JAX, CuPy and Triton give one name to many kernels.
  std::map<std::string, std::map<std::vector<std::size_t>, Kernel>> kernels_;
  std::unordered_map<void*, const Kernel*> by_handle_;
  std::set<std::string> has_run_;

  std::atomic<std::uint64_t> independent_launches_ = 0;
  std::mutex operands_mutex_;  ///< Guards the member below.
  std::unordered_map<std::uint64_t, bool> gpu_pages_;
};

}  // namespace gtune
