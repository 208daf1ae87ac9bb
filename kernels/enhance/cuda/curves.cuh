// Computes a frame's table from its histogram.
#pragma once

#include "kernels/common/intrinsics.cuh"
#include "kernels/histogram/problem.hpp"

namespace gtune::enhance {

using histogram::kBins;

constexpr unsigned kLevelsPerLane = kBins / kWarpSize;
using LaneCounts = Vector<unsigned, kLevelsPerLane>;
/// A byte for each level.
using LaneEntries = Vector<unsigned, kLevelsPerLane / 4>;

/// The statistics of a histogram that the rules need.
struct Distribution {
  unsigned darkest;
  unsigned brightest;
  unsigned above_darkest;  ///< Pixels of any brighter level.
};

/// Each rule gives the table entry for `level`. `rank` counts the pixels above the darkest level, up to and
/// including `level`. The frame has at least two levels, and `level` lies between them.
struct Equalize {
  GTUNE_DEVICE static unsigned entry(const Distribution& frame, unsigned /*level*/, unsigned rank) {
    return nearest_integer(static_cast<float>(rank) *
                           rounded_quotient(255, static_cast<float>(frame.above_darkest)));
  }
};

struct Stretch {
  GTUNE_DEVICE static unsigned entry(const Distribution& frame, unsigned level, unsigned /*rank*/) {
    const unsigned range = frame.brightest - frame.darkest;
    return ((level - frame.darkest) * 510 + range) / (2 * range);
  }
};

GTUNE_DEVICE unsigned least_in_warp(unsigned value, int lane) {
  GTUNE_UNROLL
  for (int step = 1; step < kWarpSize; step *= 2) value = smaller(value, from_lane(value, lane ^ step));
  return value;
}

/// The sum over this lane and all lanes before it.
GTUNE_DEVICE unsigned running_sum(unsigned value, int lane) {
  GTUNE_UNROLL
  for (int step = 1; step < kWarpSize; step *= 2) {
    const unsigned earlier = from_lane(value, lane - step);
    if (lane >= step) value += earlier;
  }
  return value;
}

/// A block's first warp calls this, and needs no barrier. Levels that the frame lacks get arbitrary entries.
template <class Rule>
GTUNE_DEVICE LaneEntries entries_of_lane(const unsigned* counts) {
  const int lane = static_cast<int>(threadIdx.x);
  const unsigned first_level = threadIdx.x * kLevelsPerLane;
  const LaneCounts own = reinterpret_cast<const LaneCounts*>(counts)[lane];

  unsigned darkest = kBins;
  unsigned below_white = kBins;
  GTUNE_UNROLL
  for (unsigned i = 0; i < kLevelsPerLane; ++i) {
    if (own.at[i] == 0) continue;
    darkest = smaller(darkest, first_level + i);
    below_white = kBins - 1 - (first_level + i);
  }
  Distribution frame{least_in_warp(darkest, lane), kBins - 1 - least_in_warp(below_white, lane), 0};

  unsigned ranks[kLevelsPerLane];
  unsigned in_lane = 0;
  GTUNE_UNROLL
  for (unsigned i = 0; i < kLevelsPerLane; ++i) {
    if (first_level + i > frame.darkest) in_lane += own.at[i];
    ranks[i] = in_lane;
  }
  const unsigned through_lane = running_sum(in_lane, lane);
  frame.above_darkest = from_lane(through_lane, kWarpSize - 1);

  LaneEntries entries{};
  GTUNE_UNROLL
  for (unsigned i = 0; i < kLevelsPerLane; ++i) {
    const unsigned level = first_level + i;
    const unsigned entry =
        frame.above_darkest == 0 ? level : Rule::entry(frame, level, through_lane - in_lane + ranks[i]);
    entries.at[i / 4] |= (entry & 255U) << 8 * (i % 4);
  }
  return entries;
}

/// One warp for each frame.
template <class Rule>
__global__ void tabulate(const unsigned* __restrict__ counts, LaneEntries* __restrict__ tables) {
  const unsigned long long frame = blockIdx.x;
  tables[frame * kWarpSize + threadIdx.x] = entries_of_lane<Rule>(counts + frame * kBins);
}

}  // namespace gtune::enhance
