#pragma once

#include "kernels/reduce/cuda/rules.cuh"

namespace gtune::reduce {

/// The baseline: each thread loads one value, and the block halves the values in shared memory. The grid's y
/// is the image. The first pass reads `pixels`, and later passes read the `totals` of the previous pass. The
/// last pass has one block.
template <class Rule>
__global__ void tree(const typename Rule::Pixel* pixels, const typename Rule::State* totals,
                     unsigned long long length, typename Rule::State* next_totals,
                     typename Rule::Result* out) {
  using State = typename Rule::State;
  auto* states = shared_memory<State>();
  const unsigned long long image = blockIdx.y;
  const unsigned long long i = 1ULL * blockIdx.x * blockDim.x + threadIdx.x;
  State state = 0;
  if (i < length)
    state = totals == nullptr ? Rule::of_pixel(pixels[image * length + i]) : totals[image * length + i];
  states[threadIdx.x] = Rule::combine(0, state);  // As elsewhere, a sum starts from +0.
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    sync_block();
    if (threadIdx.x < half)
      states[threadIdx.x] = Rule::combine(states[threadIdx.x], states[threadIdx.x + half]);
  }
  if (threadIdx.x != 0) return;
  if (gridDim.x == 1) {
    out[image] = Rule::result_of(states[0]);
  } else {
    next_totals[image * gridDim.x + blockIdx.x] = states[0];
  }
}

}  // namespace gtune::reduce
