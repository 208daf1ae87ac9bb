// Estimates the daily solar yield of every roof in a region and adds up the savings. Slow: double literals
// drag the clear-sky model's pow and exp into double precision. Fixed: the literals are floats.
// Cause: fp64-bound
#include "examples/planted/planted.cuh"

constexpr int kRoofs = 1 << 20;
constexpr int kSlots = 48;

struct alignas(16) Roof {
  float tilt, azimuth, altitude_km, area;
};

// These are unit vectors to the sun, as east, south and up.
__constant__ float3 sun_path[kSlots];

__global__ void survey_roofs(Roof* roofs) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  roofs[i] = {0.1f + 0.01f * (i % 61), 0.02f * (i % 157 - 78), 0.002f * (i % 997), 15.0f + i % 43};
}

__device__ float clear_sky_beam(float sun_height, float altitude_km) {
  const float air_mass = expf(-0.118f * altitude_km) / (sun_height + 0.025f);
  const float depth = 0.357 * pow(air_mass, 0.678);  // Culprit.
  return 1.353 * exp(-1.04 * depth);                 // Culprit.
}

__device__ float clear_sky_beam_v2(float sun_height, float altitude_km) {
  const float air_mass = expf(-0.118f * altitude_km) / (sun_height + 0.025f);
  const float depth = 0.357f * pow(air_mass, 0.678f);
  return 1.353f * exp(-1.04f * depth);
}

template <bool Revised>
__global__ void daily_yield(const Roof* roofs, float* kwh) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Roof roof = roofs[i];
  const float lean = __sinf(roof.tilt);
  const float3 normal{lean * __sinf(roof.azimuth), lean * __cosf(roof.azimuth), __cosf(roof.tilt)};
  float energy = 0;
  for (int slot = 0; slot < kSlots; ++slot) {
    const float3 sun = sun_path[slot];
    const float height = sun.z, km = roof.altitude_km;
    const float beam = Revised ? clear_sky_beam_v2(height, km) : clear_sky_beam(height, km);
    const float facing = fmaxf(normal.x * sun.x + normal.y * sun.y + normal.z * sun.z, 0.0f);
    energy += beam * (facing + 0.05f * (1.0f + normal.z));
  }
  kwh[i] = energy * (12.0f / kSlots) * 0.2f * roof.area;
}

__global__ void credit_accounts(const float* kwh, float* savings, float own_use) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  savings[i] += 0.30f * fminf(kwh[i], own_use) + 0.08f * fmaxf(kwh[i] - own_use, 0.0f);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float3 path[kSlots];
  for (int slot = 0; slot < kSlots; ++slot) {
    const float angle = 3.14159265f * (slot + 0.5f) / kSlots;
    path[slot] = {cosf(angle), 0.7071f * sinf(angle), 0.7071f * sinf(angle)};
  }
  check(cudaMemcpyToSymbol(sun_path, path, sizeof path));
  Roof* roofs = on_gpu<Roof>(kRoofs);
  float* kwh = on_gpu<float>(kRoofs);
  float* savings = on_gpu<float>(kRoofs);
  survey_roofs<<<kRoofs / 256, 256>>>(roofs);

  const auto yield = fixed ? daily_yield<true> : daily_yield<false>;
  time_steps(90, [&] {
    yield<<<kRoofs / 256, 256>>>(roofs, kwh);
    credit_accounts<<<kRoofs / 256, 256>>>(kwh, savings, 9.0f);
  });

  std::vector<float> result(kRoofs);
  check(cudaMemcpy(result.data(), savings, kRoofs * sizeof(float), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float value : result) checksum += value;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
