#pragma once

#include "kernels/add/cuda/arithmetic.cuh"

namespace gtune::add {

/// Needs buffers that are aligned to 16 bytes. The grid covers the complete vectors, and its first threads
/// also add the pixels after the last one.
/// @tparam Loads  Vectors for each thread, all in flight at once.
template <class Pixel, int Loads>
__global__ void vectors(const Pixel* a, const Pixel* b, Pixel* c, unsigned count) {
  using Pixels = typename Unit<Pixel>::Type;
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
