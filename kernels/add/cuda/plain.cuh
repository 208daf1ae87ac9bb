#pragma once

#include "kernels/add/cuda/arithmetic.cuh"

namespace gtune::add {

/// The baseline: each thread adds one pixel.
template <class Pixel>
__global__ void plain(const Pixel* a, const Pixel* b, Pixel* c, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = sum_of(a[i], b[i]);
}

}  // namespace gtune::add
