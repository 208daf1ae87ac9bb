#pragma once

#include "kernels/common/intrinsics.cuh"
#include "tests/families/spectrum/bins.hpp"

namespace gtune::spectrum {

/// @tparam PerThread  Pixels for each thread, a block's width apart.
template <class Real, int PerThread>
__global__ void multiply(const Real* a, const Real* b, Vector<Real, 2>* product, long long count) {
  long long i = static_cast<long long>(blockIdx.x) * blockDim.x * PerThread + threadIdx.x;
  GTUNE_UNROLL
  for (int step = 0; step < PerThread; ++step, i += blockDim.x) {
    if (i < count) product[i] = {{a[i] * b[i], 0}};
  }
}

/// One block for each item, and one thread for each bin. In a tiny image the frequencies alias.
template <class Real>
__global__ void gather(const Vector<Real, 2>* spectra, Real* bins, int width, int height) {
  const long long item = blockIdx.x;
  const long long pixels = static_cast<long long>(width) * height;
  const long long row = threadIdx.y % height;
  const Vector<Real, 2> bin = spectra[item * pixels + row * width + threadIdx.x % width];
  Real* out = bins + 2 * (item * kBins + threadIdx.y * kBinsPerSide + threadIdx.x);
  out[0] = bin.at[0] / static_cast<Real>(pixels);
  out[1] = bin.at[1] / static_cast<Real>(pixels);
}

}  // namespace gtune::spectrum
