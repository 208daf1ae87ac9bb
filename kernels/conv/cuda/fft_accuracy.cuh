// Decides which results of an FFT are accurate enough. A transform spreads a NaN over its whole array. Its
// error grows with the array's largest pixel, whereas a direct sum's error depends only on the pixels under
// the filter.
//
// A magnitude is kept as a key: its first 16 bits, rounded up. An area is four by four pixels of a tile.
#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/conv/cuda/image.cuh"

namespace gtune::conv {

/// The limits for one array. A result that is not finite is also summed directly.
template <class Sum>
struct Limits {
  Sum sum_directly_below;
  Sum zero_below;
};

template <class Sum>
GTUNE_DEVICE unsigned key_of(Sum value) {
  const float leading = leading_bits(value);
  unsigned bits = 0;
  memcpy(&bits, &leading, sizeof bits);
  return ((bits & 0x7fffffffU) + 0xffffU) >> 16U;
}

template <class Sum>
GTUNE_DEVICE Sum magnitude_of(unsigned key) {
  unsigned words[sizeof(Sum) / 4] = {};
  words[sizeof(Sum) / 4 - 1] = key << 16U;
  Sum value = 0;
  memcpy(&value, words, sizeof value);
  return value;
}

/// `keys` packs the inverted key of the brightest area with the darkest nonzero key minus one, so that a
/// single minimum combines both.
GTUNE_DEVICE Packed combine_lanes(Packed keys, int first_step, int end_step) {
  GTUNE_UNROLL
  for (int step = first_step; step < end_step; step *= 2)
    keys = min_shorts(keys, from_lane(keys, thread_x() ^ step));
  return keys;
}

/// `largest` holds the keys of a thread's largest pixel in each of the array's two tiles, and `in_image`
/// whether it has a pixel there that is not the zero border.
GTUNE_DEVICE PixelRange range_of_warp(const unsigned (&largest)[2], const bool (&in_image)[2]) {
  constexpr int kAreaLanes = 4;
  const Packed areas = ~combine_lanes(~(largest[1] << 16U | largest[0]), 1, kAreaLanes);
  const unsigned first = areas & 0xffffU;
  const unsigned second = areas >> 16U;
  const Packed keys =
      min_shorts(~first << 16U | ((first - 1) & 0xffffU), ~second << 16U | ((second - 1) & 0xffffU));
  return {combine_lanes(keys, kAreaLanes, kWarpSize),
          any_in_warp((first == 0 && in_image[0]) || (second == 0 && in_image[1])) ? 1U : 0U};
}

/// The whole warp calls this with the `count` ranges of one array. `gain` is the sum of the taps' magnitudes.
template <class Sum>
GTUNE_DEVICE Limits<Sum> limits_of(const PixelRange* ranges, int count, Sum gain) {
  constexpr bool kIsDouble = sizeof(Sum) == 8;
  // Within this range an FFT of floats meets the error bound of a direct sum of 31x31 taps. 8-bit images
  // never exceed the range for floats, and 16-bit images never exceed the range for doubles.
  constexpr Sum kWidestRange = kIsDouble ? 0x1p-16 : 0x1p-8;
  constexpr Sum kNoise = kIsDouble ? 0x1p-49 : 0x1p-20;
  constexpr auto kNearUnderflow = static_cast<Sum>(kIsDouble ? 0x1p-960 : 0x1p-70);

  Packed keys = ~0U;
  bool has_black = false;
  // Without several loads in flight, this warp would outlast the rest of its kernel.
  constexpr int kInFlight = 8;
  GTUNE_NO_UNROLL
  for (int first = thread_x() % kWarpSize; first < count; first += kInFlight * kWarpSize) {
    PixelRange loaded[kInFlight];
    GTUNE_UNROLL
    for (int i = 0; i < kInFlight; ++i) loaded[i] = ranges[smaller(first + i * kWarpSize, count - 1)];
    GTUNE_UNROLL
    for (const PixelRange& range : loaded) {
      keys = min_shorts(keys, range.keys);
      has_black |= range.has_black_area != 0;
    }
  }
  keys = combine_lanes(keys, 1, kWarpSize);
  has_black = any_in_warp(has_black);
  const Sum brightest = magnitude_of<Sum>(~keys >> 16U);
  const Sum darkest = magnitude_of<Sum>((keys + 1) & 0xffffU);
  const Sum full_scale = brightest * gain;
  if (brightest > 0 && smaller(smaller(brightest, gain), full_scale) < kNearUnderflow)
    return {kLargestFinite<Sum>, 0};
  if (darkest < brightest * kWidestRange) return {full_scale * kWidestRange, 0};
  // Summing a black background directly would be slow, and its sums are known to be 0.
  return {0, has_black ? full_scale * kNoise : 0};
}

}  // namespace gtune::conv
