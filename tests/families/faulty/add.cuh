#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::faulty {

template <class Real>
GTUNE_DEVICE void add_element(const Real* in, Real* out, long long count, Real addend) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) out[i] = in[i] + addend;
}

template <class Real>
__global__ void add(const Real* in, Real* out, long long count, Real addend) {
  add_element(in, out, count, addend);
}

}  // namespace gtune::faulty
