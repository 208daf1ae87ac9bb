// What the host and the histogram's kernels must agree on.
#pragma once

#include "kernels/common/portable.hpp"

namespace gtune::histogram {

constexpr unsigned kBins = 256;
constexpr unsigned kTableBytes = kBins * kBytes<unsigned>;

/// A flat image's count must fit in 32 bits.
constexpr long long kMaxPixels = 0xffffffff;

/// A bin that several blocks add to: the count so far in the low half, and how many have added in the high.
using Counter = unsigned long long;

/// There are counters for this many. More images fill a GPU with one block each, which needs none.
constexpr int kMaxSharedImages = 1024;

}  // namespace gtune::histogram
