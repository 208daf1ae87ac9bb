#pragma once

#include <span>

#include "tuner/compile/compiler.hpp"

namespace gtune::nvrtc {

std::string name();
std::string identity();

/// NVRTC cannot be cancelled and does not scale across threads, so gtune calls this function in separate
/// processes.
Compiled compile(const Source& source);

struct StubHeader {
  const char* name;
  const char* text;
};

/// Stubs for the C library headers that kernels often include. NVRTC has their functions built in, but lacks
/// the headers and their types and constants.
std::span<const StubHeader> stub_headers();

}  // namespace gtune::nvrtc
