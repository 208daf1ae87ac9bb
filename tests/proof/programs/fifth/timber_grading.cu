// Turns the X-ray scans of sawn boards into wood density and measures the knots in each board.
// Slow: The calibration kernel reserves shared memory for the largest table allowed, so few warps fit.
// Fixed: It reserves only as much as the table in use needs.
// Cause: low-occupancy
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kBoards = 2048;
constexpr int kBoardPixels = 16384;
constexpr int kPixels = kBoards * kBoardPixels;
constexpr int kLargestTable = 32768;
constexpr int kThreads = 128;

__global__ void scan_boards(float* transmission) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float grain = __sinf(0.05f * (i % 128)) * __sinf(0.003f * (i / 128 % 4099));
  transmission[i] = 0.5f + 0.35f * grain;
}

__global__ void to_density(const float* transmission, const float* table, int entries, float* density) {
  extern __shared__ float curve[];  // Culprit.
  for (int e = threadIdx.x; e < entries; e += kThreads) curve[e] = table[e];
  __syncthreads();
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < kPixels; i += gridDim.x * kThreads) {
    const float at = transmission[i] * (entries - 1);  // Culprit.
    const int below = min(static_cast<int>(at), entries - 2);
    density[i] = curve[below] + (at - below) * (curve[below + 1] - curve[below]);
  }
}

__global__ void knot_area(const float4* density, float limit, int* area) {
  int count = 0;
  for (int p = threadIdx.x; p < kBoardPixels / 4; p += blockDim.x) {
    const float4 d = density[blockIdx.x * (kBoardPixels / 4) + p];
    count += (d.x > limit) + (d.y > limit) + (d.z > limit) + (d.w > limit);
  }
  count = __reduce_add_sync(~0u, count);
  if (threadIdx.x % 32 == 0) atomicAdd(&area[blockIdx.x], count);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::vector<float> calibration(256);
  const int entries = calibration.size();
  for (int e = 0; e < entries; ++e) calibration[e] = -640.0f * std::log((e + 1.0f) / entries);
  float* table = on_gpu<float>(entries);
  check(cudaMemcpy(table, calibration.data(), entries * sizeof(float), cudaMemcpyHostToDevice));
  float* transmission = on_gpu<float>(kPixels);
  float* density = on_gpu<float>(kPixels);
  int* area = on_gpu<int>(kBoards);
  scan_boards<<<kPixels / 256, 256>>>(transmission);

  const int shared = (fixed ? entries : kLargestTable) * sizeof(float);  // Culprit.
  check(cudaFuncSetAttribute(to_density, cudaFuncAttributeMaxDynamicSharedMemorySize, shared));
  time_steps(160, [&] {
    to_density<<<8192, kThreads, shared>>>(transmission, table, entries, density);  // Culprit.
    check(cudaMemsetAsync(area, 0, kBoards * sizeof(int)));
    knot_area<<<kBoards, 256>>>(reinterpret_cast<const float4*>(density), 800.0f, area);
  });

  std::vector<int> knots(kBoards);
  check(cudaMemcpy(knots.data(), area, kBoards * sizeof(int), cudaMemcpyDeviceToHost));
  long total = 0;
  for (int pixels : knots) total += pixels;
  std::printf("{\"checksum\": %ld}\n", total);
}
