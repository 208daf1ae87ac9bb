#pragma once

#include "kernels/enhance/chain.hpp"

namespace gtune::enhance {

using Counts = std::array<std::uint32_t, kBins>;

/// The table of a frame with these counts, which a fixed curve ignores.
Table table_of(const Curve& curve, const Counts& counts);

/// The definition, which every other version matches to the bit.
void reference(const Problem& problem, std::int64_t frames, const std::byte* in, std::byte* out);

}  // namespace gtune::enhance
