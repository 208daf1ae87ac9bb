#pragma once

#include "kernels/elements.hpp"

namespace gtune::add {

/// In f64, then rounded again. That is harmless, as f64 has more than twice the digits of f32.
void reference(ElementType precision, const std::byte* a, const std::byte* b, std::byte* c,
               std::size_t count);

}  // namespace gtune::add
