// This program matches recorded strides to reference gaits by dynamic time warping.
// Slow: Each thread's row of costs in shared memory is 32 floats long, so a warp uses a single bank.
// Fixed: The rows are padded by one float.
// Cause: bank-conflicts
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kStrides = 98304;
constexpr int kGaits = 8;
constexpr int kPhases = 32;
constexpr int kThreads = 128;
constexpr float kFar = 1e30f;

__constant__ float reference[kGaits][kPhases];

__global__ void record(float* angles) {
  const int stride = blockIdx.x * blockDim.x + threadIdx.x;
  const float phase = 2.0f * blockIdx.y / kPhases + 0.003f * (stride % 97);
  angles[blockIdx.y * kStrides + stride] = 5.0f + stride % 7 + (18.0f + stride % 23) * sinpif(phase);
}

__global__ void remove_offset(const float* angles, float* centred) {
  const int stride = blockIdx.x * blockDim.x + threadIdx.x;
  float mean = 0;
  for (int i = 0; i < kPhases; ++i) mean += angles[i * kStrides + stride] / kPhases;
  for (int i = 0; i < kPhases; ++i) centred[i * kStrides + stride] = angles[i * kStrides + stride] - mean;
}

template <int kPadding>
__global__ void warp_distance(const float* centred, float* distance, int phases) {
  __shared__ float costs[kThreads][kPhases + kPadding];  // Culprit.
  const int stride = blockIdx.x * kThreads + threadIdx.x, gait = blockIdx.y;
  for (int j = 0; j < phases; ++j) costs[threadIdx.x][j] = kFar;
  float left = kFar;
  for (int i = 0; i < phases; ++i) {
    const float angle = centred[i * kStrides + stride];
    float diagonal = i == 0 ? 0.0f : kFar;
    left = kFar;
    for (int j = 0; j < phases; ++j) {
      const float above = costs[threadIdx.x][j];  // Culprit.
      left = fabsf(angle - reference[gait][j]) + fminf(left, fminf(above, diagonal));
      costs[threadIdx.x][j] = left;  // Culprit.
      diagonal = above;
    }
  }
  distance[gait * kStrides + stride] = left;
}

__global__ void nearest_gait(const float* distance, float* nearest) {
  const int stride = blockIdx.x * blockDim.x + threadIdx.x;
  float best = kFar;
  for (int gait = 0; gait < kGaits; ++gait) best = fminf(best, distance[gait * kStrides + stride]);
  nearest[stride] = best;
}

int main(int argc, char** argv) {
  const auto match = wants_fixed(argc, argv) ? warp_distance<1> : warp_distance<0>;
  float gaits[kGaits][kPhases];
  for (int gait = 0; gait < kGaits; ++gait) {
    for (int i = 0; i < kPhases; ++i) gaits[gait][i] = (16.0f + 3 * gait) * std::sin(6.2832f * i / kPhases);
  }
  check(cudaMemcpyToSymbol(reference, gaits, sizeof gaits));
  float* angles = on_gpu<float>(kStrides * kPhases);
  float* centred = on_gpu<float>(kStrides * kPhases);
  float* distance = on_gpu<float>(kStrides * kGaits);
  float* nearest = on_gpu<float>(kStrides);
  record<<<dim3(kStrides / 256, kPhases), 256>>>(angles);

  time_steps(50, [&] {
    remove_offset<<<kStrides / 256, 256>>>(angles, centred);
    match<<<dim3(kStrides / kThreads, kGaits), kThreads>>>(centred, distance, kPhases);
    nearest_gait<<<kStrides / 256, 256>>>(distance, nearest);
  });

  std::vector<float> results(kStrides);
  check(cudaMemcpy(results.data(), nearest, kStrides * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : results) total += value;
  std::printf("{\"checksum\": %.6f}\n", total / kStrides);
}
