// C++ that makes the compiler hold a spec's arguments to its kernels' signatures, and show their layouts.
#pragma once

#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

/// Goes after the user's source. Its errors come with the spec's own lines.
std::string signature_checks(const Spec& spec, const Program& program, const Frame& frame);

}  // namespace gtune::spec
