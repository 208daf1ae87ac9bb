// Kernels that each measure one peak rate of a GPU.
#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune::probes {

using Quad = Vector<unsigned, 4>;

/// One thread for each 16 bytes.
template <class Unit>
__global__ void copy(const Unit* from, Unit* to) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  store_whole(to + i, load_whole<Unit>(from + i));
}

/// Copies `count` units `repeats` times, so that a buffer that fits in L2 still takes longer than the launch.
/// A block copies another part each time, so that its L1 cannot serve the reads.
template <class Unit>
__global__ void copy_repeatedly(const Unit* from, Unit* to, unsigned count, unsigned repeats) {
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
    const unsigned first = (blockIdx.x + repeat * 37) % gridDim.x * blockDim.x + threadIdx.x;
    for (unsigned i = first; i < count; i += gridDim.x * blockDim.x)
      store_whole(to + i, load_whole<Unit>(from + i));
  }
}

/// Each thread reads one unit, which fills L2 with clean lines. The data is all zeros, so nothing is written.
template <class Unit>
__global__ void read(Unit* zeros) {
  const Unit unit = load_whole<Unit>(zeros + blockIdx.x * blockDim.x + threadIdx.x);
  if ((unit.at[0] | unit.at[1] | unit.at[2] | unit.at[3]) != 0) zeros->at[0] = 0;
}

GTUNE_DEVICE Packed multiply_add(Packed a, Packed b, Packed c) { return multiply_add_halves(a, b, c); }
using gtune::multiply_add;

/// Each thread does `Chains` x `steps` multiply-adds, with enough independent chains to keep the pipelines
/// full.
template <class Word, int Chains>
__global__ void multiply_adds(Word* out, Word factor, int steps) {
  Word chains[Chains];
  GTUNE_UNROLL
  for (int i = 0; i < Chains; ++i) chains[i] = static_cast<Word>(threadIdx.x + i);
  for (int step = 0; step < steps; step += 16) {
    GTUNE_UNROLL
    for (int i = 0; i < 16 * Chains; ++i)
      chains[i % Chains] = multiply_add(chains[i % Chains], factor, factor);
  }
  Word sum = 0;
  GTUNE_UNROLL
  for (const Word chain : chains) sum += chain;
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

template <class Unused>
__global__ void nothing() {}

}  // namespace gtune::probes
