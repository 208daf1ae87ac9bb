#pragma once

#include "db/records/run.hpp"
#include "tuner/spec/spec_family.hpp"

namespace gtune {

/// The tuned values of a user's kernel, as constants, macros and a `dispatch`. `winners` are runnable, and
/// were timed with their data on the card. Throws InputError.
std::string spec_header(const spec::SpecFamily& family, const std::vector<Winner>& winners);

}  // namespace gtune
