#pragma once

#include "kernels/enhance/cpu/curve_table.hpp"

namespace gtune::enhance {

/// The definition, which every other version matches to the bit.
void reference(const Problem& problem, std::int64_t frames, const std::byte* in, std::byte* out);

}  // namespace gtune::enhance
