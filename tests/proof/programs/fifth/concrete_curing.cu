// Follows the temperature inside a concrete foundation while the cement hydrates.
// Slow: Neighbouring threads of the conduction kernel work on cells that lie a whole plane apart.
// Fixed: Neighbouring threads work on cells that are neighbours in memory.
// Cause: uncoalesced
#include <numeric>

#include "examples/planted/planted.cuh"

constexpr int kSide = 256;
constexpr int kCells = kSide * kSide * kSide;
constexpr float kAir = 12.0f;
constexpr float kFourier = 0.12f;

__host__ __device__ constexpr int cell(int i, int j, int k) { return (i * kSide + j) * kSide + k; }

__global__ void pour(float* temperature) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  temperature[c] = 18.0f + 6.0f * c / kCells;
}

__global__ void hydrate(float* temperature, float* degree) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x;
  const float arrhenius = expf(4000.0f * (1.0f / 293.15f - 1.0f / (temperature[c] + 273.15f)));
  const float reacted = 0.002f * arrhenius * (1.0f - degree[c]);
  degree[c] += reacted;
  temperature[c] += 45.0f * reacted;
}

template <bool kAlongMemory>
__global__ void conduct(const float* __restrict__ t, float* __restrict__ next) {
  const int lane = blockIdx.x * blockDim.x + threadIdx.x;
  const int plane = blockIdx.z;
  const int i = kAlongMemory ? plane : lane;  // Culprit.
  const int j = blockIdx.y * blockDim.y + threadIdx.y;
  const int k = kAlongMemory ? lane : plane;
  float value = kAir;
  if (min(i, min(j, k)) > 0 && max(i, max(j, k)) < kSide - 1) {
    float around = t[cell(i - 1, j, k)] + t[cell(i + 1, j, k)];               // Culprit.
    around += t[cell(i, j - 1, k)] + t[cell(i, j + 1, k)];                    // Culprit.
    around += t[cell(i, j, k - 1)] + t[cell(i, j, k + 1)];                    // Culprit.
    value = (1.0f - 6.0f * kFourier) * t[cell(i, j, k)] + kFourier * around;  // Culprit.
  }
  next[cell(i, j, k)] = value;  // Culprit.
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* temperature = on_gpu<float>(kCells);
  float* next = on_gpu<float>(kCells);
  float* degree = on_gpu<float>(kCells);
  pour<<<kCells / 256, 256>>>(temperature);

  const dim3 block(64, 4);
  const dim3 grid(kSide / block.x, kSide / block.y, kSide);
  time_steps(180, [&] {
    hydrate<<<kCells / 256, 256>>>(temperature, degree);
    if (fixed) {
      conduct<true><<<grid, block>>>(temperature, next);
    } else {
      conduct<false><<<grid, block>>>(temperature, next);
    }
    std::swap(temperature, next);
  });

  std::vector<float> section(kSide * kSide);
  check(cudaMemcpy(section.data(), temperature + cell(kSide / 2, 0, 0), section.size() * sizeof(float),
                   cudaMemcpyDeviceToHost));
  std::printf("{\"checksum\": %.6f}\n", std::accumulate(section.begin(), section.end(), 0.0) / kSide);
}
