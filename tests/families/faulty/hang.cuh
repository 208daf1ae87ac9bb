// This file compiles only for a GPU, because its clock has no host version.
#pragma once

#include "tests/families/faulty/add.cuh"

namespace gtune::faulty {

GTUNE_DEVICE unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Ends by itself, so that a broken deadline cannot leave the GPU stuck. Only one thread spins: otherwise
/// each wave of blocks would add its own wait.
template <class Real>
__global__ void hang(const Real* in, Real* out, long long count, Real addend) {
  constexpr unsigned long long kSpinNs = 8000000000;
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    for (const unsigned long long start = now_ns(); now_ns() - start < kSpinNs;) continue;
  }
  add_element(in, out, count, addend);
}

}  // namespace gtune::faulty
