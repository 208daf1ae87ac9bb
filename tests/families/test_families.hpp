#pragma once

#include "kernels/family.hpp"

namespace gtune {

/// The built-in families and the three below.
Families test_families();

/// The lowest frequencies of the product of two images: two inputs, a small output, scratch and a library
/// call.
const Family& spectrum_family();

/// out = in + 1, with a variant for each way in which a trial can fail.
const Family& faulty_family();

/// smooth with mistakes that its tolerance must not let through.
const Family& planted_family();

/// The files of all three.
const SourceTree& test_family_sources();

}  // namespace gtune
