// Finds the ground level of a lidar sweep from a histogram of heights, and measures each point against it.
// Slow: every point adds to one of a few global counters. Fixed: each block counts in shared memory first.
// Cause: atomic-contention
#include "examples/planted/planted.cuh"

constexpr int kPoints = 6'000'000, kBins = 128;
constexpr float kLowest = -4.0f, kBinHeight = 0.125f;

struct Plane {
  float nx, ny, nz;
  __device__ float height(float4 p) const { return nx * p.x + ny * p.y + nz * p.z; }
};

__device__ float noise(unsigned x) {
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return (x >> 8) / 16777216.0f;
}

__global__ void scan_street(float4* points) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= kPoints) return;
  const bool road = noise(4 * i) < 0.7f;
  const float z = -1.8f + noise(4 * i + 1) * (road ? 0.2f : 9.0f);
  points[i] = {80 * noise(4 * i + 2) - 40, 20 * noise(4 * i + 3) - 10, z, road ? 0.2f : 0.6f};
}

__device__ int bin_of(float height) { return min(max(int((height - kLowest) / kBinHeight), 0), kBins - 1); }

__global__ void height_profile(const float4* points, Plane level, unsigned* counts) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPoints; i += gridDim.x * blockDim.x) {
    const int bin = bin_of(level.height(points[i]));
    atomicAdd(&counts[bin], 1u);  // Culprit.
  }
}

__global__ void height_profile_v2(const float4* points, Plane level, unsigned* counts) {
  __shared__ unsigned mine[kBins];
  if (threadIdx.x < kBins) mine[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPoints; i += gridDim.x * blockDim.x)
    atomicAdd(&mine[bin_of(level.height(points[i]))], 1u);
  __syncthreads();
  if (threadIdx.x < kBins && mine[threadIdx.x]) atomicAdd(&counts[threadIdx.x], mine[threadIdx.x]);
}

// The ground is the fullest bin. One warp finds it.
__global__ void pick_ground(const unsigned* counts, float* ground) {
  unsigned best = 0;
  for (int bin = threadIdx.x; bin < kBins; bin += 32) best = max(best, counts[bin] * kBins + bin);
  best = __reduce_max_sync(~0u, best);
  if (threadIdx.x == 0) *ground = kLowest + (best % kBins + 0.5f) * kBinHeight;
}

__global__ void above_ground(const float4* points, Plane level, const float* ground, float* clearance) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kPoints) clearance[i] = fmaxf(level.height(points[i]) - *ground, 0.0f);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  auto* points = on_gpu<float4>(kPoints);
  auto* counts = on_gpu<unsigned>(kBins);
  auto* ground = on_gpu<float>(1);
  auto* clearance = on_gpu<float>(kPoints);
  const Plane level{0.002f, -0.004f, 0.99999f};
  const int blocks = (kPoints + 255) / 256;
  scan_street<<<blocks, 256>>>(points);
  time_steps(20, [&] {
    check(cudaMemsetAsync(counts, 0, kBins * sizeof(unsigned)));
    if (fixed) {
      height_profile_v2<<<528, 512>>>(points, level, counts);
    } else {
      height_profile<<<528, 512>>>(points, level, counts);
    }
    pick_ground<<<1, 32>>>(counts, ground);
    above_ground<<<blocks, 256>>>(points, level, ground, clearance);
  });
  std::vector<float> sample(100'000);
  check(cudaMemcpy(sample.data(), clearance, sample.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = read_from_gpu(counts + 18);
  for (float value : sample) sum += value;
  std::printf("{\"checksum\": %.9g}\n", sum);
}
