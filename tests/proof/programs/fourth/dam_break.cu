// This program follows the flood wave from a broken dam with the shallow water equations.
// Slow: Neighbouring threads of the flux kernel work on different rows of the row-major fields.
// Fixed: Neighbouring threads work on neighbouring columns.
// Cause: uncoalesced
#include <numeric>
#include <utility>

#include "examples/planted/planted.cuh"

constexpr int kSide = 4096;
constexpr int kCells = kSide * kSide;
constexpr float kGravity = 9.81f;
constexpr float kStepOverSpacing = 0.02f;

struct Water {
  float *depth, *east, *north;
};

__global__ void fill_reservoir(Water water) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = cell % kSide - 1500.0f, y = cell / kSide - 2000.0f;
  water.depth[cell] = x * x + y * y < 900.0f * 900.0f ? 12.0f : 2.0f;
}

__device__ float3 flux(float depth, float along, float across) {
  const float speed = __fdividef(along, depth);
  return {along, along * speed + 0.5f * kGravity * depth * depth, across * speed};
}

__global__ void advance(Water from, Water to, bool columns_first) {
  const int first = blockIdx.x * blockDim.x + threadIdx.x;
  const int second = blockIdx.y * blockDim.y + threadIdx.y;
  const int row = columns_first ? second : first;     // Culprit.
  const int column = columns_first ? first : second;  // Culprit.
  const int at = row * kSide + column;                // Culprit.
  const int w = at - (column > 0), e = at + (column < kSide - 1);
  const int s = row > 0 ? at - kSide : at, n = row < kSide - 1 ? at + kSide : at;
  const float3 a{from.depth[w], from.east[w], from.north[w]};  // Culprit.
  const float3 b{from.depth[e], from.east[e], from.north[e]};  // Culprit.
  const float3 c{from.depth[s], from.east[s], from.north[s]};  // Culprit.
  const float3 d{from.depth[n], from.east[n], from.north[n]};  // Culprit.
  const float3 fa = flux(a.x, a.y, a.z), fb = flux(b.x, b.y, b.z);
  const float3 fc = flux(c.x, c.z, c.y), fd = flux(d.x, d.z, d.y);
  const float k = 0.5f * kStepOverSpacing;
  to.depth[at] = 0.25f * (a.x + b.x + c.x + d.x) - k * (fb.x - fa.x + fd.x - fc.x);  // Culprit.
  to.east[at] = 0.25f * (a.y + b.y + c.y + d.y) - k * (fb.y - fa.y + fd.z - fc.z);   // Culprit.
  to.north[at] = 0.25f * (a.z + b.z + c.z + d.z) - k * (fb.z - fa.z + fd.y - fc.y);  // Culprit.
}

// The hazard rating needs only every eighth row, as the map is coarser than the model.
__global__ void track_hazard(Water water, float* worst) {
  const int point = blockIdx.x * blockDim.x + threadIdx.x;
  const int cell = point / kSide * 8 * kSide + point % kSide;
  worst[point] = fmaxf(worst[point], hypotf(water.east[cell], water.north[cell]));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Water now{on_gpu<float>(kCells), on_gpu<float>(kCells), on_gpu<float>(kCells)};
  Water next{on_gpu<float>(kCells), on_gpu<float>(kCells), on_gpu<float>(kCells)};
  std::vector<float> hazard(kCells / 8);
  float* worst = on_gpu<float>(hazard.size());
  fill_reservoir<<<kCells / 256, 256>>>(now);

  time_steps(160, [&] {
    advance<<<dim3(kSide / 64, kSide / 4), dim3(64, 4)>>>(now, next, fixed);
    std::swap(now, next);
    track_hazard<<<kCells / 8 / 256, 256>>>(now, worst);
  });

  check(cudaMemcpy(hazard.data(), worst, hazard.size() * sizeof(float), cudaMemcpyDeviceToHost));
  std::printf("{\"checksum\": %.6e}\n", std::accumulate(hazard.begin(), hazard.end(), 0.0));
}
