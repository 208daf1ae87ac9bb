#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/histogram/problem.hpp"

namespace gtune::histogram {

/// A thread for each pixel of image blockIdx.y adds to counts that were cleared: the baseline.
template <class Pixel>
__global__ void global_atomics(const Pixel* __restrict__ in, unsigned pixels, unsigned* __restrict__ counts) {
  const unsigned long long image = blockIdx.y;
  const unsigned long long place = static_cast<unsigned long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (place < pixels) atomic_add(counts + image * kBins + in[image * pixels + place], 1U);
}

}  // namespace gtune::histogram
