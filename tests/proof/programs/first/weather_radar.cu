// Removes ground clutter from radar pulses, regroups them by range gate, and estimates the wind in each gate.
// Slow: neighbouring threads store a whole row apart.
// Fixed: a tile in shared memory makes the stores contiguous.
// Cause: uncoalesced
#include "examples/planted/planted.cuh"

constexpr int kPulses = 2048, kGates = 8192, kTile = 32, kRows = 8;
constexpr float kNyquist = 27.0f;

__global__ void receive(float2* echoes, float2* clutter) {
  const int gate = blockIdx.x * blockDim.x + threadIdx.x, pulse = blockIdx.y;
  const float2 ground{2.0f + gate % 5, 0.5f * (gate % 3)};
  float s, c;
  sincospif(pulse * (0.1f + 0.6f * gate / kGates), &s, &c);
  echoes[pulse * kGates + gate] = {ground.x + c, ground.y + s};
  if (pulse == 0) clutter[gate] = ground;
}

__device__ float2 clean(float2 echo, float2 ground, int gate) {
  const float range_gain = 1.0f + gate * (3.0f / kGates);
  return {range_gain * (echo.x - ground.x), range_gain * (echo.y - ground.y)};
}

__global__ void gather_dwells(const float2* __restrict__ echoes, const float2* __restrict__ clutter,
                              float2* __restrict__ dwells) {
  const int gate = blockIdx.x * kTile + threadIdx.x;
  const float2 ground = clutter[gate];
  for (int row = 0; row < kTile; row += kRows) {
    const int pulse = blockIdx.y * kTile + row + threadIdx.y;
    const float2 sample = clean(echoes[pulse * kGates + gate], ground, gate);
    dwells[gate * kPulses + pulse] = sample;  // Culprit.
  }
}

__global__ void gather_dwells_v2(const float2* __restrict__ echoes, const float2* __restrict__ clutter,
                                 float2* __restrict__ dwells) {
  __shared__ float2 tile[kTile][kTile + 1];
  const int gate = blockIdx.x * kTile + threadIdx.x;
  const float2 ground = clutter[gate];
  for (int row = 0; row < kTile; row += kRows) {
    const int pulse = blockIdx.y * kTile + row + threadIdx.y;
    tile[row + threadIdx.y][threadIdx.x] = clean(echoes[pulse * kGates + gate], ground, gate);
  }
  __syncthreads();
  for (int row = 0; row < kTile; row += kRows) {
    const int out_gate = blockIdx.x * kTile + row + threadIdx.y;
    dwells[out_gate * kPulses + blockIdx.y * kTile + threadIdx.x] = tile[threadIdx.x][row + threadIdx.y];
  }
}

// A warp finds the mean phase shift from one pulse to the next in one gate.
__global__ void pulse_pair(const float2* __restrict__ dwells, float* velocity) {
  const int gate = blockIdx.x * blockDim.y + threadIdx.y;
  const float2* dwell = dwells + gate * kPulses;
  float re = 0.0f, im = 0.0f;
#pragma unroll 4
  for (int first = 0; first < kPulses; first += 32) {
    const int p = first + threadIdx.x;
    const float2 a = dwell[p], b = dwell[min(p + 1, kPulses - 1)];
    re += a.x * b.x + a.y * b.y;
    im += a.x * b.y - a.y * b.x;
  }
  for (int offset = 16; offset > 0; offset /= 2) {
    re += __shfl_down_sync(~0u, re, offset);
    im += __shfl_down_sync(~0u, im, offset);
  }
  if (threadIdx.x == 0) velocity[gate] = kNyquist / 3.14159265f * atan2f(im, re);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float2 *echoes = on_gpu<float2>(kPulses * kGates), *dwells = on_gpu<float2>(kPulses * kGates);
  float2* clutter = on_gpu<float2>(kGates);
  float* velocity = on_gpu<float>(kGates);
  receive<<<dim3(kGates / 256, kPulses), 256>>>(echoes, clutter);
  const dim3 tiles(kGates / kTile, kPulses / kTile), block(kTile, kRows);
  time_steps(160, [&] {
    if (fixed) {
      gather_dwells_v2<<<tiles, block>>>(echoes, clutter, dwells);
    } else {
      gather_dwells<<<tiles, block>>>(echoes, clutter, dwells);
    }
    pulse_pair<<<kGates / kRows, block>>>(dwells, velocity);
  });
  std::vector<float> wind(kGates);
  check(cudaMemcpy(wind.data(), velocity, kGates * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (int gate = 0; gate < kGates; ++gate) sum += wind[gate] * (1 + gate % 3);
  std::printf("{\"checksum\": %.9g}\n", sum);
}
