#pragma once

#include <span>

namespace stub_runtime {

/// The stub takes these bytes for GPU memory, and all others for pageable memory.
inline std::span<const std::byte> gpu_memory;

}  // namespace stub_runtime
