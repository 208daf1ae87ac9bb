#pragma once

#include "kernels/reduce/cuda/folds.cuh"

namespace gtune::reduce {

/// Each group of 1 to 32 lanes reduces a whole small image, with no shared memory and no scratch.
template <class Rule, int Loads, int Streaming>
__global__ void __launch_bounds__(1024, 1)
    groups(const typename Rule::Pixel* in, typename Rule::Result* out, Groups split) {
  const unsigned lanes = 1U << split.lane_bits;
  const unsigned image = (blockIdx.x * blockDim.x + threadIdx.x) >> split.lane_bits;
  const Turn turn{threadIdx.x & (lanes - 1), lanes};
  typename Rule::State state = 0;
  if (image < split.images)
    state = fold_run<Rule, Loads, Streaming != 0>(in + 1ULL * image * split.length, split.length, turn,
                                                  split.on_vectors);
  state = fold_lanes<Rule>(state, lanes);
  if (image < split.images && turn.index == 0) out[image] = Rule::result_of(state);
}

}  // namespace gtune::reduce
