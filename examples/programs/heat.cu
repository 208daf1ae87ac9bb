// heat SIZE STEPS lets heat spread over a square plate, and prints the temperature at its centre.
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

__global__ void relax(float* next, const float* plate, int size) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= size || y >= size) return;
  // The plate wraps around at its edges.
  const float left = plate[y * size + (x + size - 1) % size];
  const float right = plate[y * size + (x + 1) % size];
  const float above = plate[(y + size - 1) % size * size + x];
  const float below = plate[(y + 1) % size * size + x];
  next[y * size + x] = 0.25f * (left + right + above + below);
}

int main(int argc, char** argv) {
  const int size = argc > 1 ? std::atoi(argv[1]) : 2048;
  const int steps = argc > 2 ? std::atoi(argv[2]) : 2000;
  std::vector<float> plate(static_cast<size_t>(size) * size);
  for (size_t i = 0; i < plate.size(); ++i) plate[i] = static_cast<float>(i % 101);
  const size_t bytes = plate.size() * sizeof(float);

  float* now = nullptr;
  float* next = nullptr;
  cudaMalloc(&now, bytes);
  cudaMalloc(&next, bytes);
  cudaMemcpy(now, plate.data(), bytes, cudaMemcpyHostToDevice);
  const dim3 block(8, 8);
  const dim3 grid((size + block.x - 1) / block.x, (size + block.y - 1) / block.y);
  for (int step = 0; step < steps; ++step) {
    relax<<<grid, block>>>(next, now, size);
    std::swap(now, next);
  }
  if (cudaMemcpy(plate.data(), now, bytes, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("%.6f\n", plate[plate.size() / 2]);
}
