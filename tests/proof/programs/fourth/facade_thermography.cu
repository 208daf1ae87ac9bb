// This program smooths thermal pictures of house fronts and turns them into maps of heat loss.
// Slow: The upload, the kernels and the download of every picture follow one another on one stream.
// Fixed: The pictures rotate over four streams, so that copies and kernels overlap.
// Cause: no-overlap
#include "examples/planted/planted.cuh"

constexpr int kSide = 2048;
constexpr int kPixels = kSide * kSide;
constexpr int kPictures = 12;
constexpr int kReach = 6;
constexpr std::size_t kBytes = kPixels * sizeof(float);

struct Lane {
  Lane() { check(cudaStreamCreate(&stream)); }
  cudaStream_t stream = nullptr;
  float* raw = on_gpu<float>(kPixels);
  float* map = on_gpu<float>(kPixels);
};

// A bilateral filter keeps the edges of windows and thermal bridges sharp.
__global__ void smooth(const float* __restrict__ raw, float* __restrict__ smoothed) {
  __shared__ float tile[8 + 2 * kReach][32 + 2 * kReach];
  const int left = blockIdx.x * 32, top = blockIdx.y * 8;
  for (int y = threadIdx.y; y < 8 + 2 * kReach; y += 8) {
    for (int x = threadIdx.x; x < 32 + 2 * kReach; x += 32) {
      const int row = min(max(top + y - kReach, 0), kSide - 1);
      tile[y][x] = raw[row * kSide + min(max(left + x - kReach, 0), kSide - 1)];
    }
  }
  __syncthreads();
  const float centre = tile[threadIdx.y + kReach][threadIdx.x + kReach];
  float sum = 0, weights = 0;
  for (int dy = -kReach; dy <= kReach; ++dy) {
    for (int dx = -kReach; dx <= kReach; ++dx) {
      const float value = tile[threadIdx.y + kReach + dy][threadIdx.x + kReach + dx];
      const float weight = expf(-0.04f * (dx * dx + dy * dy) - 0.8f * (value - centre) * (value - centre));
      sum += weight * value;
      weights += weight;
    }
  }
  smoothed[(top + threadIdx.y) * kSide + left + threadIdx.x] = sum / weights;
}

__global__ void heat_loss(float* map, float air) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float wall = map[i];
  map[i] = 5.1e-8f * (wall * wall * wall * wall - air * air * air * air) + 12.0f * (wall - air);
}

int main(int argc, char** argv) {
  const std::vector<Lane> lanes(wants_fixed(argc, argv) ? 4 : 1);  // Culprit.
  float* pictures = pinned<float>(kPictures * kPixels);
  float* maps = pinned<float>(kPictures * kPixels);
  for (unsigned i = 0; i < kPictures * kPixels; ++i) {
    pictures[i] = 276.0f + (i / 256 % 3) * 2.5f + (i * 2654435761u >> 24) * 0.002f;
  }

  time_steps(20, [&] {
    for (int picture = 0; picture < kPictures; ++picture) {
      const Lane& lane = lanes[picture % lanes.size()];
      const float* source = pictures + picture * kPixels;
      float* target = maps + picture * kPixels;
      check(cudaMemcpyAsync(lane.raw, source, kBytes, cudaMemcpyHostToDevice, lane.stream));     // Culprit.
      smooth<<<dim3(kSide / 32, kSide / 8), dim3(32, 8), 0, lane.stream>>>(lane.raw, lane.map);  // Culprit.
      heat_loss<<<kPixels / 256, 256, 0, lane.stream>>>(lane.map, 273.0f);
      check(cudaMemcpyAsync(target, lane.map, kBytes, cudaMemcpyDeviceToHost, lane.stream));  // Culprit.
    }
    check(cudaDeviceSynchronize());
  });

  double watts = 0;
  for (int i = 0; i < kPictures * kPixels; i += 101) watts += maps[i];
  std::printf("{\"checksum\": %.6e}\n", watts);
}
