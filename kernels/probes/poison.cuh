#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::probes {

/// Overwrites shared memory, which keeps what the previous kernel left there. A kernel that reads it too
/// early could otherwise find the right answer.
template <class Word>
__global__ void poison_shared(unsigned bytes) {
  volatile Word* words = shared_memory<Word>();
  for (unsigned at = threadIdx.x; at < bytes / sizeof(Word); at += blockDim.x) words[at] = ~Word{0};
}

}  // namespace gtune::probes
