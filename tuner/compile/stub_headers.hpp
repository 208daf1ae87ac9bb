#pragma once

#include <span>

namespace gtune {

struct StandIn {
  const char* name;
  const char* text;
};

/// For the C library's headers that kernels often include. NVRTC has their functions built in, but not the
/// headers, nor their types and constants.
std::span<const StandIn> stub_headers();

}  // namespace gtune
