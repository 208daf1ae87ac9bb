// The source that fake-cuda-program stands for. It is compiled, but never runs.
#include <cstdlib>

#define BLOCK 256
#ifndef ROUNDS
#define ROUNDS 3
#endif

__global__ void scale(float* out, const float* in, int n) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

template <int Step>
__global__ void shift(float* data, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < ROUNDS && i < n; ++round) data[i] += Step;
}

int main(int /*argc*/, char** argv) {
  const int n = std::atoi(argv[1]);
  float* in = nullptr;
  float* out = nullptr;
  cudaMalloc(&in, n * sizeof(float));
  cudaMalloc(&out, n * sizeof(float));
  scale<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(out, in, n);
  shift<2><<<(n + 255) / 256, 256>>>(out, n);
}
