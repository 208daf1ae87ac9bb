// Generates C++ that makes the compiler check a spec's arguments against the kernels' signatures, and reveal
// their layouts.
#pragma once

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// The text goes after the user's source. Its errors are reported with the spec's line numbers.
std::string signature_checks(const Spec& spec, const Program& program, const Frame& frame);

}  // namespace gtune::spec
