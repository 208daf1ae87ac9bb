// This program removes the long waves from a measured rail profile and rates the roughness of each section.
// Slow: Each block reserves shared memory for the longest allowed window, so few warps fit on a processor.
// Fixed: Each block reserves what the chosen window needs.
// Cause: low-occupancy
#include "examples/planted/planted.cuh"

constexpr int kPoints = 48 << 20;
constexpr int kSection = 4096;
constexpr int kThreads = 128;
constexpr int kLongestReach = 12000;

__global__ void survey(float* height) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float wear = 0.02f + 0.0004f * (i / kSection % 100);
  height[i] = 2.0f * sinpif(i % 5000 / 2500.0f) + wear * sinpif(i % 12 / 6.0f);
}

__global__ void detrend(const float* height, float* ripple, int reach) {
  extern __shared__ float window[];  // Culprit.
  const int start = blockIdx.x * kThreads;
  for (int k = threadIdx.x; k < kThreads + 2 * reach; k += kThreads) {
    window[k] = height[min(max(start + k - reach, 0), kPoints - 1)];  // Culprit.
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * reach; ++k) sum += window[threadIdx.x + k];
  ripple[start + threadIdx.x] = window[threadIdx.x + reach] - sum / (2 * reach + 1);
}

__global__ void rate_sections(const float4* ripple, float* roughness) {
  const int section = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float energy = 0;
#pragma unroll 8
  for (int k = 0; k < kSection / 4; k += 32) {
    const float4 v = ripple[section * (kSection / 4) + k + lane];
    energy += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  for (int gap = 16; gap > 0; gap /= 2) energy += __shfl_down_sync(~0u, energy, gap);
  if (lane == 0) roughness[section] = sqrtf(energy / kSection);
}

int window_bytes(int reach) { return (kThreads + 2 * reach) * int(sizeof(float)); }

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const int reach = 6, sections = kPoints / kSection;
  float* height = on_gpu<float>(kPoints);
  float* ripple = on_gpu<float>(kPoints);
  float* roughness = on_gpu<float>(sections);
  survey<<<kPoints / 256, 256>>>(height);
  const int shared_bytes = window_bytes(fixed ? reach : kLongestReach);  // Culprit.
  check(cudaFuncSetAttribute(detrend, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));

  time_steps(110, [&] {
    detrend<<<kPoints / kThreads, kThreads, shared_bytes>>>(height, ripple, reach);  // Culprit.
    rate_sections<<<sections / 8, 256>>>(reinterpret_cast<float4*>(ripple), roughness);
  });

  std::vector<float> ratings(sections);
  check(cudaMemcpy(ratings.data(), roughness, sections * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : ratings) total += value;
  std::printf("{\"checksum\": %.5f}\n", total);
}
