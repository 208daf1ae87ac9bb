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

/// The baseline: each thread adds one pixel.
template <class Pixel>
__global__ void plain(const Pixel* a, const Pixel* b, Pixel* c, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = sum_of(a[i], b[i]);
}

/// Needs buffers that are aligned to 16 bytes. The grid covers the complete vectors, and its first threads
/// also add the pixels after the last one.
/// @tparam Loads  Vectors for each thread, all in flight at once.
template <class Pixel, int Loads>
__global__ void vectors(const Pixel* a, const Pixel* b, Pixel* c, unsigned count) {
  using Word = decltype(Pixel{} + 0U);  // Pixels narrower than 32 bits are packed into unsigned words.
  using Pixels = Vector<Word, 16 / sizeof(Word)>;
  constexpr unsigned kWidth = 16 / kBytes<Pixel>;
  const unsigned whole = count / kWidth * kWidth;
  const unsigned first = (blockIdx.x * Loads * blockDim.x + threadIdx.x) * kWidth;
  const unsigned step = blockDim.x * kWidth;

  Pixels from_a[Loads] = {};
  Pixels from_b[Loads] = {};
  GTUNE_UNROLL
  for (int i = 0; i < Loads; ++i) {
    const unsigned at = first + i * step;
    if (at >= whole) continue;
    from_a[i] = load_whole<Pixels>(a + at);
    from_b[i] = load_whole<Pixels>(b + at);
  }
  GTUNE_UNROLL
  for (int i = 0; i < Loads; ++i) {
    const unsigned at = first + i * step;
    if (at < whole) store_whole(c + at, sums_of<Pixel>(from_a[i], from_b[i]));
  }

  const unsigned last = whole + blockIdx.x * blockDim.x + threadIdx.x;
  if (last < count) c[last] = sum_of(a[last], b[last]);
}

}  // namespace gtune::add
