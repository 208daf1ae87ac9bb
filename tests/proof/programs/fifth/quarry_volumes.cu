// Cuts windows out of a drone survey of a quarry and measures the rock above the planned floor in each.
// Slow: A window is uploaded with one copy for each of its rows.
// Fixed: A window is uploaded with one strided copy.
// Cause: small-copies
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kSurvey = 3072;
constexpr int kWindow = 768;
constexpr float kCellArea = 0.01f;

// Limiting each height to the range of its neighbours removes birds and cables.
__global__ void remove_spikes(const float* raw, float* ground) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float west = raw[y * kWindow + max(x - 1, 0)], east = raw[y * kWindow + min(x + 1, kWindow - 1)];
  const float north = raw[max(y - 1, 0) * kWindow + x], south = raw[min(y + 1, kWindow - 1) * kWindow + x];
  const float low = fminf(fminf(west, east), fminf(north, south));
  const float high = fmaxf(fmaxf(west, east), fmaxf(north, south));
  ground[y * kWindow + x] = fminf(fmaxf(raw[y * kWindow + x], low), high);
}

__global__ void volume_above(const float* ground, float floor_level, float* row_volumes) {
  float sum = 0;
  for (int x = threadIdx.x; x < kWindow; x += 32) {
    sum += fmaxf(ground[blockIdx.x * kWindow + x] - floor_level, 0.0f);
  }
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0u, sum, offset);
  if (threadIdx.x == 0) row_volumes[blockIdx.x] += sum * kCellArea;
}

void upload_rows(float* window, const float* corner) {
  constexpr std::size_t kRow = kWindow * sizeof(float);
  for (int y = 0; y < kWindow; ++y) {                                                             // Culprit.
    check(cudaMemcpyAsync(window + y * kWindow, corner + y * kSurvey, kRow, cudaMemcpyDefault));  // Culprit.
  }
}

void upload_strided(float* window, const float* corner) {
  constexpr std::size_t kRow = kWindow * sizeof(float);
  check(cudaMemcpy2DAsync(window, kRow, corner, kSurvey * sizeof(float), kRow, kWindow, cudaMemcpyDefault));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* survey = pinned<float>(kSurvey * kSurvey);
  for (int y = 0; y < kSurvey; ++y) {
    const float bench = 8.0f * (y / 400) + std::sin(0.02f * y);
    for (int x = 0; x < kSurvey; ++x) {
      survey[y * kSurvey + x] = 100.0f + bench + 0.004f * x + ((x * 31 + y * 17) % 997 == 0 ? 25.0f : 0.0f);
    }
  }
  float* raw = on_gpu<float>(kWindow * kWindow);
  float* ground = on_gpu<float>(kWindow * kWindow);
  float* row_volumes = on_gpu<float>(kWindow);

  int plot = 0;
  time_steps(80, [&] {
    const float* corner = survey + plot / 9 % 9 * 256 * kSurvey + plot % 9 * 256;
    ++plot;
    if (fixed) {
      upload_strided(raw, corner);
    } else {
      upload_rows(raw, corner);  // Culprit.
    }
    remove_spikes<<<dim3(kWindow / 32, kWindow / 8), dim3(32, 8)>>>(raw, ground);
    volume_above<<<kWindow, 32>>>(ground, 104.0f, row_volumes);
  });

  std::vector<float> volumes(kWindow);
  check(cudaMemcpy(volumes.data(), row_volumes, kWindow * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float v : volumes) total += v;
  std::printf("{\"checksum\": %.2f}\n", total);
}
