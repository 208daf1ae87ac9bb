// Calls to the driver that the program has loaded and initialised.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "db/records/device.hpp"

namespace gtune {

/// More calls than lie between a launch or a copy and the delivery of its records.
constexpr std::size_t kRememberedCalls = 1 << 17;

/// The GPUs that this process sees, in CUDA's order, without `driver` and `host`. Makes no context.
[[nodiscard]] std::vector<DeviceInfo> visible_gpus();

/// What the driver says of a kernel, and CUPTI's records do not.
struct KernelTraits {
  int local_bytes = 0;             ///< For each thread; 0 if unknown.
  bool may_have_children = false;  ///< Its module is linked with the runtime that launches on the GPU.
  bool points_to_host = false;     ///< An argument of this launch is a pointer to pinned memory.
  std::vector<std::size_t> parameter_bytes;
};

/// Of a kernel that is about to be launched, as a CUfunction or a CUkernel. `arguments` may be null.
[[nodiscard]] KernelTraits traits_of_kernel(void* kernel, void** arguments);

enum class MemoryKind : std::uint8_t {
  kPageable,
  kPinned,
  kWriteCombined,  ///< Pinned, and very slow for the host to read.
  kOther           ///< The host cannot read it, or would migrate it.
};

constexpr bool is_quick_to_read(MemoryKind kind) {
  return kind == MemoryKind::kPageable || kind == MemoryKind::kPinned;
}

[[nodiscard]] MemoryKind memory_kind_at(std::uint64_t address);

/// False for memory that CUDA has neither allocated nor registered.
[[nodiscard]] bool lies_in_one_allocation(std::uint64_t address, std::uint64_t bytes);

/// CUPTI has no record of kernels and graphs that are launched on the GPU, but the next work in the stream
/// waits for them. So a launch that may have such children is followed by a fill of four bytes of the
/// tracer's own, whose record tells when they ended. Thread-safe.
class CompletionMarkers {
 public:
  struct Launch {
    std::uint32_t correlation = 0;
    bool is_untimed_graph = false;
  };

  /// Call on the launching thread, right after the launch. `context` is CUPTI's number for its context.
  void enqueue(std::uint32_t context, CUstream stream, Launch launch);

  /// The launch that a fill with this value marks; absent for a fill of the program's.
  [[nodiscard]] std::optional<Launch> launch_marked_by(std::uint32_t fill_value);

 private:
  std::mutex mutex_;                            ///< Guards the members below.
  std::map<std::uint32_t, CUdeviceptr> words_;  ///< By context, which frees its word when it ends.
  std::vector<Launch> marked_;                  ///< A ring, by correlation.
};

}  // namespace gtune
