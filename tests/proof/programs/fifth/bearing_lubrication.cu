// Estimates the oil film and the wear of many ball bearings over a duty cycle.
// Slow: Double literals turn the powers and exponentials of the film formula into double precision.
// Fixed: The formula uses float literals and float functions.
// Cause: fp64-bound
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kBearings = 1 << 20;
constexpr int kDuties = 32;

// Each duty holds a relative speed and a relative load.
__constant__ float2 duty_cycle[kDuties];

__global__ void oil_viscosity(float ambient, float* viscosity) {
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  const float celsius = ambient + 20.0f + 0.04f * (b % 1000);
  viscosity[b] = 0.09f * expf(-0.035f * (celsius - 40.0f));
}

__device__ float distress(float speed, float load, float ellipticity) {
  float film = 3.63 * pow(speed, 0.68) * pow(load, -0.073);  // Culprit.
  film *= 1.0 - exp(-0.68 * ellipticity);                    // Culprit.
  return pow(1.0 + 4.0 * film, -1.7);                        // Culprit.
}

__device__ float distress_single(float speed, float load, float ellipticity) {
  float film = 3.63f * powf(speed, 0.68f) * powf(load, -0.073f);
  film *= 1.0f - expf(-0.68f * ellipticity);
  return powf(1.0f + 4.0f * film, -1.7f);
}

template <bool kSingle>
__global__ void accumulate_wear(const float* viscosity, float* wear) {
  const int b = blockIdx.x * blockDim.x + threadIdx.x;
  const float preload = 0.2f + 0.01f * (b % 37);
  const float oil = viscosity[b];
  float sum = 0;
  for (int d = 0; d < kDuties; ++d) {
    const float speed = oil * duty_cycle[d].x;
    const float load = preload + duty_cycle[d].y;
    if constexpr (kSingle) {
      sum += load * distress_single(speed, load, 2.0f + load);
    } else {
      sum += load * distress(speed, load, 2.0f + load);  // Culprit.
    }
  }
  wear[b] += sum / kDuties;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float2 duties[kDuties];
  for (int d = 0; d < kDuties; ++d) duties[d] = {0.5f + 0.1f * d, 1.0f + 0.6f * std::sin(0.7f * d)};
  check(cudaMemcpyToSymbol(duty_cycle, duties, sizeof duties));
  float* viscosity = on_gpu<float>(kBearings);
  float* wear = on_gpu<float>(kBearings);

  int week = 0;
  time_steps(200, [&] {
    oil_viscosity<<<kBearings / 256, 256>>>(15.0f + 10.0f * std::sin(0.12f * week++), viscosity);
    if (fixed) {
      accumulate_wear<true><<<kBearings / 256, 256>>>(viscosity, wear);
    } else {
      accumulate_wear<false><<<kBearings / 256, 256>>>(viscosity, wear);
    }
  });

  std::vector<float> worn(kBearings);
  check(cudaMemcpy(worn.data(), wear, kBearings * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float w : worn) total += w;
  std::printf("{\"checksum\": %.6f}\n", total / kBearings);
}
