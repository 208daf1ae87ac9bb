#pragma once

#include "kernels/enhance/chain.hpp"

namespace gtune::enhance {

using Counts = std::array<std::uint32_t, kBins>;

/// The table of a frame with these counts, which a fixed curve ignores.
Table table_of(const Curve& curve, const Counts& counts);

}  // namespace gtune::enhance
