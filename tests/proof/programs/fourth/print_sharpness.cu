// This program rates the sharpness of scanned prints by the detail in each level of an image pyramid.
// Slow: The levels of the pyramid are allocated and freed for every scan.
// Fixed: The levels are allocated once and reused.
// Cause: allocation-overhead
#include <memory>

#include "examples/planted/planted.cuh"

constexpr int kSide = 4096;
constexpr int kLevels = 4;
constexpr int kScans = 3;

class Pyramid {
 public:
  Pyramid() {
    for (int level = 0; level < kLevels; ++level) {
      const std::size_t side = kSide >> (level + 1);
      check(cudaMalloc(&levels_[level], side * side * sizeof(float)));  // Culprit.
    }
  }
  Pyramid(const Pyramid&) = delete;
  Pyramid& operator=(const Pyramid&) = delete;
  ~Pyramid() {
    for (float* level : levels_) check(cudaFree(level));  // Culprit.
  }
  float* operator[](int level) const { return levels_[level]; }

 private:
  float* levels_[kLevels] = {};
};

__global__ void scan_print(float* image, float pitch) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  image[i] = 0.5f + 0.4f * sinpif(i % kSide / pitch) * cospif(i / kSide / (1.3f * pitch));
}

__global__ void halve(const float2* fine, float* coarse, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  const float2 upper = fine[2 * y * side + x], lower = fine[(2 * y + 1) * side + x];
  coarse[y * side + x] = 0.25f * (upper.x + upper.y + lower.x + lower.y);
}

__global__ void add_detail(const float* image, int side, float* row_detail) {
  const int y = blockIdx.x + 1;
  float sum = 0;
  for (int x = threadIdx.x + 1; x < side - 1; x += blockDim.x) {
    const float* p = image + y * side + x;
    sum += fabsf(p[-1] + p[1] + p[-side] + p[side] - 4.0f * p[0]);
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(&row_detail[y], sum / side);
}

void rate(const float* scan, const Pyramid& pyramid, float* row_detail) {
  const float* fine = scan;
  for (int level = 0; level < kLevels; ++level) {
    const int side = kSide >> (level + 1);
    halve<<<dim3(side / 256, side), 256>>>(reinterpret_cast<const float2*>(fine), pyramid[level], side);
    add_detail<<<side - 2, 256>>>(pyramid[level], side, row_detail);
    fine = pyramid[level];
  }
}

int main(int argc, char** argv) {
  const auto kept = wants_fixed(argc, argv) ? std::make_unique<Pyramid>() : nullptr;
  std::vector<float*> scans;
  for (int i = 0; i < kScans; ++i) {
    scans.push_back(on_gpu<float>(kSide * kSide));
    scan_print<<<kSide * kSide / 256, 256>>>(scans.back(), 17.0f + 6.0f * i);
  }
  float* row_detail = on_gpu<float>(kSide / 2);

  time_steps(60, [&] {
    for (const float* scan : scans) {
      if (kept) {
        rate(scan, *kept, row_detail);
      } else {
        rate(scan, Pyramid(), row_detail);  // Culprit.
      }
    }
  });

  std::vector<float> rows(kSide / 2);
  check(cudaMemcpy(rows.data(), row_detail, rows.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : rows) total += value;
  std::printf("{\"checksum\": %.4f}\n", total);
}
