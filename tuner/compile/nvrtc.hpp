#pragma once

#include <string>

#include "tuner/compile/compiler.hpp"

namespace gtune::nvrtc {

std::string name();
std::string identity();

/// NVRTC cannot be cancelled and does not scale across threads, so gtune calls this function in separate
/// processes.
Compiled compile(const Source& source);

}  // namespace gtune::nvrtc
