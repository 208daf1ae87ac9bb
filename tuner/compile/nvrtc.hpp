#pragma once

#include <string>

#include "tuner/compile/compiler.hpp"

namespace gtune::nvrtc {

std::string name();
std::string identity();

/// Cannot be cancelled and does not scale across threads, so gtune calls it in processes of their own.
Compiled compile(const Source& source);

}  // namespace gtune::nvrtc
