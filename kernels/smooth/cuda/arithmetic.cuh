// How a round is computed in each precision.
//
// `mean` does one pixel. The register variants work on words, in two steps that need three adds per pixel
// instead of four: `pair` adds two diagonal neighbours, which are left and up for one pixel and also down
// and right for another; `finish` adds a pixel's two pairs to it and divides.
#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::smooth {

template <class Real>
struct Floating {
  using Pixel = Real;
  using Word = Real;
  static constexpr int kPerWord = 1;

  static GTUNE_DEVICE Pixel mean(Pixel centre, Pixel left, Pixel right, Pixel up, Pixel down) {
    return (left + up + centre + (right + down)) * static_cast<Real>(0.2);
  }
  /// Smoothing is linear, so the divisions of all fused rounds are done here, ahead of them.
  static GTUNE_DEVICE Word prepare(Word word, double scale) { return word * static_cast<Real>(scale); }
  static GTUNE_DEVICE Word pair(Word a, Word b) { return a + b; }
  static GTUNE_DEVICE Word finish(Word centre, Word left_up, Word right_down) {
    return left_up + centre + right_down;
  }
};
using F32 = Floating<float>;
using F64 = Floating<double>;

struct TwoPerWord {
  using Word = Packed;
  static constexpr int kPerWord = 2;
  static constexpr Packed kFifth = 0x32663266;

  static GTUNE_DEVICE Word prepare(Word word, double /*scale*/) { return word; }
  static GTUNE_DEVICE Word pair(Word a, Word b) { return add_halves(a, b); }
};

/// Every operation rounds to half, in one order, so that all variants agree to the bit.
struct F16 : TwoPerWord {
  using Pixel = unsigned short;
  /// What kFifth lacks of 0.2. Without it every round would darken the image by 0.02%.
  static constexpr Packed kFifthRemainder = 0x03330333;

  static GTUNE_DEVICE Word finish(Word centre, Word left_up, Word right_down) {
    const Word sum = add_halves(add_halves(left_up, centre), right_down);
    return multiply_add_halves(sum, kFifth, multiply_halves(sum, kFifthRemainder));
  }
  static GTUNE_DEVICE Pixel mean(Pixel centre, Pixel left, Pixel right, Pixel up, Pixel down) {
    return static_cast<Pixel>(finish(centre, pair(left, up), pair(right, down)));
  }
};

/// Below 2048 a 16-bit integer n has the same bits as the half n * 2^-24. Integer and half adds therefore
/// agree, and can share the work between their pipes; and one half multiply by kFifth rounds to the nearest
/// integer: its error, at most 0.063, is less than the 0.1 that parts any sum / 5 from a tie.
template <bool Saturate>
struct Bytes : TwoPerWord {
  using Pixel = unsigned char;

  static GTUNE_DEVICE Pixel mean(Pixel centre, Pixel left, Pixel right, Pixel up, Pixel down) {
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

}  // namespace gtune::smooth
