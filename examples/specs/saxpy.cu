// y = a * x + y, as an ordinary program that knows nothing of gtune. docs/tutorials/tune-a-kernel.md tunes
// it.
#include <algorithm>
#include <cstdio>
#include <vector>

#ifndef BLOCK_SIZE
#define BLOCK_SIZE 64
#endif
#ifndef ITEMS_PER_THREAD
#define ITEMS_PER_THREAD 1
#endif

__global__ void saxpy(float* y, const float* x, float a, int n) {
  const int first = blockIdx.x * BLOCK_SIZE * ITEMS_PER_THREAD + threadIdx.x;
  for (int item = 0; item < ITEMS_PER_THREAD; ++item) {
    const int i = first + item * BLOCK_SIZE;
    if (i < n) y[i] += a * x[i];
  }
}

int main() {
  constexpr int kCount = 1 << 22;
  constexpr int kPerBlock = BLOCK_SIZE * ITEMS_PER_THREAD;
  std::vector<float> values(kCount, 1);
  float* x = nullptr;
  float* y = nullptr;
  for (float** buffer : {&x, &y}) {
    cudaMalloc(buffer, kCount * sizeof(float));
    cudaMemcpy(*buffer, values.data(), kCount * sizeof(float), cudaMemcpyHostToDevice);
  }
  saxpy<<<(kCount + kPerBlock - 1) / kPerBlock, BLOCK_SIZE>>>(y, x, 2, kCount);
  cudaMemcpy(values.data(), y, kCount * sizeof(float), cudaMemcpyDeviceToHost);
  const bool is_right = std::count(values.begin(), values.end(), 3) == kCount;
  std::printf("BLOCK_SIZE=%d ITEMS_PER_THREAD=%d: %s\n", BLOCK_SIZE, ITEMS_PER_THREAD,
              is_right ? "right" : cudaGetErrorString(cudaGetLastError()));
  return is_right ? 0 : 1;
}
