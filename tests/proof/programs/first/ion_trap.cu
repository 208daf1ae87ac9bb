// Moves a cloud of ions in a harmonic trap and cools it with a Berendsen thermostat.
// Slow: every ion adds its kinetic energy to one global float. Fixed: each block sums first and adds once.
// Cause: atomic-contention
#include "examples/planted/planted.cuh"

constexpr int kIons = 384 * 1024, kBlock = 256;
constexpr float kDt = 0.01f, kTargetEnergy = 0.4f, kCoupling = 0.01f;

// The fourth component of a velocity holds the mass of the ion.
struct Cloud {
  float4 *position, *velocity;
};

__device__ float centred(unsigned x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return (x >> 8) / 8388608.0f - 1.0f;
}

__global__ void load_trap(Cloud cloud) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  cloud.position[i] = {centred(6 * i), centred(6 * i + 1), centred(6 * i + 2), 0.0f};
  cloud.velocity[i] = {centred(6 * i + 3), centred(6 * i + 4), centred(6 * i + 5), i % 5 ? 1.0f : 1.1f};
}

__global__ void leapfrog(Cloud cloud, float3 stiffness) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = cloud.position[i];
  float4 v = cloud.velocity[i];
  const float kick = kDt / v.w;
  v = {v.x - kick * stiffness.x * p.x, v.y - kick * stiffness.y * p.y, v.z - kick * stiffness.z * p.z, v.w};
  cloud.velocity[i] = v;
  cloud.position[i] = {p.x + kDt * v.x, p.y + kDt * v.y, p.z + kDt * v.z, p.w + kDt};
}

__device__ float kinetic(float4 v) { return 0.5f * v.w * (v.x * v.x + v.y * v.y + v.z * v.z); }

__global__ void measure_energy(Cloud cloud, float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float energy = kinetic(cloud.velocity[i]);
  atomicAdd(total, energy);  // Culprit.
}

__device__ float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  return value;
}

__global__ void measure_energy_v2(Cloud cloud, float* total) {
  __shared__ float partial[kBlock / 32];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float energy = warp_sum(kinetic(cloud.velocity[i]));
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = energy;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  energy = warp_sum(threadIdx.x < kBlock / 32 ? partial[threadIdx.x] : 0.0f);
  if (threadIdx.x == 0) atomicAdd(total, energy);
}

__global__ void thermostat(Cloud cloud, const float* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float scale = sqrtf(1.0f + kCoupling * (kTargetEnergy * kIons / *total - 1.0f));
  const float4 v = cloud.velocity[i];
  cloud.velocity[i] = {v.x * scale, v.y * scale, v.z * scale, v.w};
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const Cloud cloud{on_gpu<float4>(kIons), on_gpu<float4>(kIons)};
  float* total = on_gpu<float>(1);
  constexpr int blocks = kIons / kBlock;
  load_trap<<<blocks, kBlock>>>(cloud);
  time_steps(90, [&] {
    leapfrog<<<blocks, kBlock>>>(cloud, {1.0f, 1.2f, 0.5f});
    check(cudaMemsetAsync(total, 0, sizeof(float)));
    if (fixed) {
      measure_energy_v2<<<blocks, kBlock>>>(cloud, total);
    } else {
      measure_energy<<<blocks, kBlock>>>(cloud, total);
    }
    thermostat<<<blocks, kBlock>>>(cloud, total);
  });
  std::vector<float4> velocity(kIons);
  check(cudaMemcpy(velocity.data(), cloud.velocity, kIons * sizeof(float4), cudaMemcpyDeviceToHost));
  double speeds = 0;
  for (const float4& v : velocity) speeds += std::abs(v.x) + std::abs(v.y) + std::abs(v.z);
  std::printf("{\"checksum\": %.9g}\n", speeds);
}
