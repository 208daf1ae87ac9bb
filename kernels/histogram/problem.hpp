// What the host and the histogram's kernels must agree on.
#pragma once

#include "kernels/common/portable.hpp"

namespace gtune::histogram {

/// What the images look like. This changes how often threads contend for a bin, and so which kernel is
/// fastest.
enum class Content : unsigned char { kNoise, kFlat, kPhoto };

struct Problem {
  long long pixels;  ///< In one image.
};

constexpr unsigned kBins = 256;
constexpr unsigned kTableBytes = kBins * kBytes<unsigned>;

/// A flat image's count must fit in 32 bits.
constexpr long long kMaxPixels = 0xffffffff;

/// A bin that several blocks add to. The low half holds the count so far, and the high half the number of
/// blocks that have added.
using Counter = unsigned long long;

/// This many images have counters. A larger batch fills a GPU with one block per image, which needs no
/// counters.
constexpr int kMaxSharedImages = 1024;

}  // namespace gtune::histogram
