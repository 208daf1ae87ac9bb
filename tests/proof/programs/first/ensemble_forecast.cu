// Integrates an ensemble of Lorenz-96 atmospheres with Runge-Kutta steps and scores it against observations.
// Slow: launch bounds that ask for high occupancy leave too few registers, and the state spills.
// Fixed: the bounds let the compiler keep the state in registers.
// Cause: register-spill
#include "examples/planted/planted.cuh"

constexpr int kMembers = 1 << 18, kSites = 28, kBlock = 128;
constexpr float kForcing = 8.0f, kDt = 0.01f;

__device__ float climate(int site) { return 2.3f + 3.0f * __sinf(0.9f * site); }

__global__ void perturb(float* analysis) {
  const unsigned member = blockIdx.x * blockDim.x + threadIdx.x, site = blockIdx.y;
  unsigned x = member * kSites + site;
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  analysis[site * kMembers + member] = climate(site) + (x >> 8) / 16777216.0f - 0.5f;
}

__device__ __forceinline__ float tendency(const float (&x)[kSites], int i) {
  return (x[(i + 1) % kSites] - x[(i + kSites - 2) % kSites]) * x[(i + kSites - 1) % kSites] - x[i] +
         kForcing;
}

template <int kBlocksPerSm>
__global__ void __launch_bounds__(kBlock, kBlocksPerSm)  // Culprit.
    advance(const float* __restrict__ analysis, float* __restrict__ forecast, int steps) {
  const int member = blockIdx.x * blockDim.x + threadIdx.x;
  float state[kSites], probe[kSites], next[kSites], slope[kSites];  // Culprit.
#pragma unroll
  for (int i = 0; i < kSites; ++i) next[i] = analysis[i * kMembers + member];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int i = 0; i < kSites; ++i) state[i] = probe[i] = next[i];
#pragma unroll
    for (int stage = 0; stage < 4; ++stage) {
      const float weight = stage == 0 || stage == 3 ? kDt / 6 : kDt / 3, reach = stage < 2 ? kDt / 2 : kDt;
#pragma unroll
      for (int i = 0; i < kSites; ++i) slope[i] = tendency(probe, i);
#pragma unroll
      for (int i = 0; i < kSites; ++i) {
        next[i] += weight * slope[i];            // Culprit.
        probe[i] = state[i] + reach * slope[i];  // Culprit.
      }
    }
  }
#pragma unroll
  for (int i = 0; i < kSites; ++i) forecast[i * kMembers + member] = next[i];
}

// Every second site has a weather station.
__global__ void score(const float* __restrict__ forecast, float* __restrict__ misfit) {
  const int member = blockIdx.x * blockDim.x + threadIdx.x;
  float squares = 0.0f;
  for (int site = 0; site < kSites; site += 2) {
    const float error = forecast[site * kMembers + member] - climate(site + 1);
    squares += error * error;
  }
  misfit[member] = sqrtf(squares / (kSites / 2));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float *analysis = on_gpu<float>(kSites * kMembers), *forecast = on_gpu<float>(kSites * kMembers);
  float* misfit = on_gpu<float>(kMembers);
  constexpr int blocks = kMembers / kBlock, lead_steps = 48;
  perturb<<<dim3(blocks, kSites), kBlock>>>(analysis);
  time_steps(40, [&] {
    if (fixed) {
      advance<4><<<blocks, kBlock>>>(analysis, forecast, lead_steps);
    } else {
      advance<8><<<blocks, kBlock>>>(analysis, forecast, lead_steps);
    }
    score<<<blocks, kBlock>>>(forecast, misfit);
  });
  std::vector<float> result(kMembers);
  check(cudaMemcpy(result.data(), misfit, kMembers * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (float m : result) sum += m;
  std::printf("{\"checksum\": %.9g}\n", sum);
}
