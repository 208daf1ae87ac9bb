// Kernels that prepare memory for a trial.
#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::probes {

/// Copies any number of bytes. In a graph, a copy by the driver would add the wait for another engine to the
/// kernel that follows.
template <class Unit>
__global__ void restore(const unsigned char* from, unsigned char* to, unsigned long long bytes) {
  const unsigned long long first = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned long long stride = static_cast<unsigned long long>(gridDim.x) * blockDim.x;
  const bool is_aligned =
      (reinterpret_cast<unsigned long long>(from) | reinterpret_cast<unsigned long long>(to)) %
          sizeof(Unit) ==
      0;
  const unsigned long long whole_bytes = is_aligned ? bytes / sizeof(Unit) * sizeof(Unit) : 0;
  for (unsigned long long at = first * sizeof(Unit); at < whole_bytes; at += stride * sizeof(Unit))
    store_whole(to + at, load_whole<Unit>(from + at));
  for (unsigned long long at = whole_bytes + first; at < bytes; at += stride) to[at] = from[at];
}

/// Overwrites shared memory, which keeps what the previous kernel left there. A kernel that reads it too
/// early could otherwise find the right answer.
template <class Word>
__global__ void poison_shared(unsigned bytes) {
  volatile Word* words = shared_memory<Word>();
  for (unsigned at = threadIdx.x; at < bytes / sizeof(Word); at += blockDim.x) words[at] = ~Word{0};
}

}  // namespace gtune::probes
