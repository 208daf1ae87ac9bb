#pragma once

#include "tuner/spec/spec.hpp"

namespace gtune::spec {

/// A hash of `more` and of what the spec launches, on what data, and against what answer. Comments, lists of
/// values and constraints are not in it. Throws InputError if a file of data cannot be read.
std::string fingerprint_of(const Spec& spec, std::string more);

}  // namespace gtune::spec
