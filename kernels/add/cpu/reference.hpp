#pragma once

#include "kernels/elements.hpp"

namespace gtune::add {

/// In f64, rounded to the precision. That has more than twice the digits of f32, so rounding twice is
/// harmless.
void reference(Precision precision, const std::byte* a, const std::byte* b, std::byte* c, std::size_t count);

}  // namespace gtune::add
