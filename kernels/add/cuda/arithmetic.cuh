#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::add {

GTUNE_DEVICE unsigned char sum_of(unsigned char a, unsigned char b) {
  return static_cast<unsigned char>(smaller(a + b, 255));
}
GTUNE_DEVICE unsigned short sum_of(unsigned short a, unsigned short b) {
  return static_cast<unsigned short>(add_halves(a, b));
}
GTUNE_DEVICE float sum_of(float a, float b) { return a + b; }
GTUNE_DEVICE double sum_of(double a, double b) { return a + b; }

/// Four saturating sums. The low seven bits of each byte add without a carry into the next.
GTUNE_DEVICE unsigned add_bytes(unsigned a, unsigned b) {
  constexpr unsigned kTops = 0x80808080U;
  const unsigned low = (a & ~kTops) + (b & ~kTops);
  const unsigned overflows = ((a & b) | ((a | b) & low)) & kTops;
  return low | ((a | b) & kTops) | (overflows >> 7U) * 255;
}

/// Holds 16 bytes of pixels. Pixels narrower than 32 bits are packed into words.
template <class Pixel>
struct Unit {
  using Type = Vector<unsigned, 4>;
};
template <>
struct Unit<float> {
  using Type = Vector<float, 4>;
};
template <>
struct Unit<double> {
  using Type = Vector<double, 2>;
};

template <class Pixel, class Word, int Count>
GTUNE_DEVICE Vector<Word, Count> sums_of(Vector<Word, Count> a, const Vector<Word, Count>& b) {
  GTUNE_UNROLL
  for (int i = 0; i < Count; ++i) {
    if constexpr (sizeof(Pixel) == 1) {
      a.at[i] = add_bytes(a.at[i], b.at[i]);
    } else if constexpr (sizeof(Pixel) == 2) {
      a.at[i] = add_halves(a.at[i], b.at[i]);
    } else {
      a.at[i] += b.at[i];
    }
  }
  return a;
}

}  // namespace gtune::add
