// How a round is computed in each precision.
//
// `mean` does one pixel. The register variants work on words, in two steps that need three adds per pixel
// instead of four: `pair` adds two diagonal neighbours, which are left and up for one pixel and also down
// and right for another; `finish` adds a pixel's two pairs to it and divides. Only `mean` is safe from
// overflow; overflow.cuh covers the register variants.
#pragma once

#include "kernels/common/intrinsics.cuh"
#include "kernels/smooth/pass.hpp"

namespace gtune::smooth {

template <class Real>
struct Floating {
  using Pixel = Real;
  using Word = Real;
  using Marker = float;
  static constexpr int kPerWord = 1;
  static constexpr bool kCanOverflow = true;

  static GTUNE_DEVICE Pixel unchecked_mean(Pixel centre, Pixel left, Pixel right, Pixel up, Pixel down) {
    return (left + up + centre + (right + down)) * static_cast<Real>(0.2);
  }
  static GTUNE_DEVICE Word pair(Word a, Word b) { return a + b; }
  static GTUNE_DEVICE Word finish(Word centre, Word left_up, Word right_down) {
    return left_up + centre + right_down;
  }
  /// Smoothing is linear, so the divisions of all fused rounds are done here, at the end. Dividing before the
  /// rounds would round tiny pixels to zero.
  static GTUNE_DEVICE Word divided(Word word, const Pass& pass) {
    return word * (sizeof(Real) == 4 ? pass.scale_f32 : static_cast<Real>(pass.scale));
  }

  static GTUNE_DEVICE Pixel eighth(Pixel pixel) { return pixel * static_cast<Real>(0.125); }
  static GTUNE_DEVICE Pixel eightfold(Pixel pixel) { return pixel * 8; }
  static GTUNE_DEVICE bool is_finite(Pixel pixel) { return magnitude(pixel) <= kLargestFinite<Real>; }
  static GTUNE_DEVICE bool may_overflow(Pixel pixel, const Pass& pass) {
    return is_finite(pixel) && magnitude(pixel) > divided(kLargestFinite<Real> / 2, pass);
  }
  /// One instruction checks two words. If only the product overflows, the cost is one extra check of the
  /// input.
  static GTUNE_DEVICE Marker marked(Marker marker, Word a, Word b) {
    return multiply_add(leading_bits(a), leading_bits(b), marker);
  }
  static GTUNE_DEVICE bool is_marked(Marker marker) { return !Floating<Marker>::is_finite(marker); }
};
using F32 = Floating<float>;
using F64 = Floating<double>;

struct TwoPerWord {
  using Word = Packed;
  using Marker = Packed;
  static constexpr int kPerWord = 2;
  static constexpr Packed kFifth = 0x32663266;

  static GTUNE_DEVICE Word pair(Word a, Word b) { return add_halves(a, b); }
};

/// Every operation rounds to half, in one order, so that all variants agree to the bit.
struct F16 : TwoPerWord {
  using Pixel = unsigned short;
  static constexpr bool kCanOverflow = true;
  /// The difference between 0.2 and kFifth. Without it every round would darken the image by 0.02%.
  static constexpr Packed kFifthRemainder = 0x03330333;

  static GTUNE_DEVICE Word finish(Word centre, Word left_up, Word right_down) {
    const Word sum = add_halves(add_halves(left_up, centre), right_down);
    return multiply_add_halves(sum, kFifth, multiply_halves(sum, kFifthRemainder));
  }
  static GTUNE_DEVICE Pixel unchecked_mean(Pixel centre, Pixel left, Pixel right, Pixel up, Pixel down) {
    return static_cast<Pixel>(finish(centre, pair(left, up), pair(right, down)));
  }
  static GTUNE_DEVICE Word divided(Word word, const Pass& /*pass*/) { return word; }

  static GTUNE_DEVICE Pixel eighth(Pixel pixel) { return static_cast<Pixel>(multiply_halves(pixel, 0x3000)); }
  static GTUNE_DEVICE Pixel eightfold(Pixel pixel) {
    return static_cast<Pixel>(multiply_halves(pixel, 0x4800));
  }
  static GTUNE_DEVICE bool is_finite(Pixel pixel) { return (pixel & 0x7c00U) != 0x7c00U; }
  /// True from 8192 up. Rounding cannot lift a smaller pixel to a fifth of the largest half in one pass.
  static GTUNE_DEVICE bool may_overflow(Pixel pixel, const Pass& /*pass*/) {
    return is_finite(pixel) && (pixel & 0x7000U) == 0x7000U;
  }
  /// Zero times an infinity is NaN. A product of the two words would overflow on ordinary pixels.
  static GTUNE_DEVICE Marker marked(Marker marker, Word a, Word b) {
    return multiply_add_halves(b, 0, multiply_add_halves(a, 0, marker));
  }
  static GTUNE_DEVICE bool is_marked(Marker marker) { return (marker & 0x7fff7fffU) != 0; }
};

/// Below 2048 a 16-bit integer n has the same bits as the half n * 2^-24. Integer adds and half adds
/// therefore agree, and the two pipelines can share the work. One half multiply by kFifth rounds to the
/// nearest integer, because its error of at most 0.063 is less than the 0.1 between any sum / 5 and a tie.
template <bool Saturate>
struct Bytes : TwoPerWord {
  using Pixel = unsigned char;
  static constexpr bool kCanOverflow = false;

  static GTUNE_DEVICE Pixel unchecked_mean(Pixel centre, Pixel left, Pixel right, Pixel up, Pixel down) {
    const unsigned sum = centre + left + right + up + down;
    return static_cast<Pixel>(((Saturate ? smaller(sum, 255U) : sum) + 2) / 5);
  }
  static GTUNE_DEVICE Word finish(Word centre, Word left_up, Word right_down) {
    const Word sum = centre + left_up + right_down;
    return multiply_halves(Saturate ? min_shorts(sum, 0x00ff00ff) : sum, kFifth);
  }
};
using U8 = Bytes<false>;
using MatlabU8 = Bytes<true>;

/// Where a sum overflows, this takes the mean of the pixels' eighths and multiplies it by eight.
template <class A>
GTUNE_DEVICE typename A::Pixel mean(typename A::Pixel centre, typename A::Pixel left, typename A::Pixel right,
                                    typename A::Pixel up, typename A::Pixel down) {
  const auto usual = A::unchecked_mean(centre, left, right, up, down);
  if constexpr (A::kCanOverflow) {
    if (!A::is_finite(usual)) {
      return A::eightfold(A::unchecked_mean(A::eighth(centre), A::eighth(left), A::eighth(right),
                                            A::eighth(up), A::eighth(down)));
    }
  }
  return usual;
}

}  // namespace gtune::smooth
