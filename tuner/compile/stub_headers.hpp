#pragma once

#include <span>

namespace gtune {

struct StandIn {
  const char* name;
  const char* text;
};

/// Stubs for the C library headers that kernels often include. NVRTC has their functions built in, but lacks
/// the headers and their types and constants.
std::span<const StandIn> stub_headers();

}  // namespace gtune
