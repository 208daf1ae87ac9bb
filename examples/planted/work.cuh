// A healthy kernel for the programs whose bottleneck lies around their kernels.
#pragma once

#include "planted.cuh"

constexpr int kBlockThreads = 256;

inline unsigned blocks_for(std::size_t count) {
  return static_cast<unsigned>((count + kBlockThreads - 1) / kBlockThreads);
}

/// Stands for real arithmetic: the compiler may not merge additions of floats.
__device__ inline float counted_up(float value, int rounds) {
#pragma unroll 32
  for (int round = 0; round < rounds; ++round) value += 1;
  return value;
}

__global__ void count_up(const float* in, float* out, std::size_t count, int rounds) {
  const std::size_t i = blockIdx.x * std::size_t{kBlockThreads} + threadIdx.x;
  if (i < count) out[i] = counted_up(in[i], rounds);
}

/// out = in + rounds
inline void process(const float* in, float* out, std::size_t count, int rounds,
                    cudaStream_t stream = nullptr) {
  count_up<<<blocks_for(count), kBlockThreads, 0, stream>>>(in, out, count, rounds);
}

inline void copy(float* to, const float* from, std::size_t count) {
  check(cudaMemcpy(to, from, count * sizeof(float), cudaMemcpyDefault));
}

inline void copy(float* to, const float* from, std::size_t count, cudaStream_t stream) {
  check(cudaMemcpyAsync(to, from, count * sizeof(float), cudaMemcpyDefault, stream));
}

inline cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  return stream;
}
