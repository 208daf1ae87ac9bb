#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::probes {

/// Shared memory keeps what the last kernel left there. For one that reads it too early, that would be the
/// right answer.
template <class Word>
__global__ void poison_shared(unsigned bytes) {
  volatile Word* words = shared_memory<Word>();
  for (unsigned at = threadIdx.x; at < bytes / sizeof(Word); at += blockDim.x) words[at] = ~Word{0};
}

}  // namespace gtune::probes
