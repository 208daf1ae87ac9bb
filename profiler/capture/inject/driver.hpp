// Calls to the driver that the program has loaded and initialised.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <vector>

#include "db/records/device.hpp"

namespace gtune {

/// The GPUs that this process sees, in CUDA's order, without `driver` and `host`. Makes no context.
[[nodiscard]] std::vector<DeviceInfo> visible_gpus();

/// What the driver says of a kernel, and CUPTI's records do not.
struct KernelTraits {
  int local_bytes = 0;             ///< For each thread; 0 if unknown.
  bool may_have_children = false;  ///< Its module is linked with the runtime that launches on the GPU.
  bool points_to_host = false;     ///< An argument of this launch is a pointer to pinned memory.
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

/// Four bytes in the current context, or 0.
[[nodiscard]] CUdeviceptr allocate_word();
void fill_word(CUdeviceptr word, std::uint32_t value, CUstream stream);

}  // namespace gtune
