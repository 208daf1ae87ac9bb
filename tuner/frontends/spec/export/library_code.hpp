// The code with which a spec's library compiles and launches the user's kernels.
#pragma once

#include "kernels/interface.hpp"
#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {

/// Whether its shape is known. If not, only the number of its elements is.
bool is_shaped(const Spec& spec, const Buffer& buffer);

/// Sets the files, the CMake commands and the problem's type. The code gets `problem_of(size, pixel,
/// constants...)`. Throws InputError.
void add_library_code(Interface& interface, const SpecFamily& family, const std::vector<Winner>& winners,
                      std::vector<SizeCheck> checks);

/// Adds the source of each module and the user's headers to the files, with the CMake commands that compile
/// them.
void add_modules(Interface& interface, const std::vector<Source>& modules);

}  // namespace gtune::spec
