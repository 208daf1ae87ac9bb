// Finds defects in images of a silicon wafer by comparing each with a golden image and smoothing the
// difference. Slow: two scratch images are allocated and freed for every image. Fixed: they are made once.
// Cause: allocation-overhead
#include <memory>

#include "examples/planted/planted.cuh"

constexpr int kWidth = 2560, kHeight = 2048, kPixels = kWidth * kHeight;
constexpr int kImages = 4, kRadius = 2;

class DeviceImage {
 public:
  DeviceImage() {
    check(cudaMalloc(&pixels_, kPixels * sizeof(float)));  // Culprit.
  }
  ~DeviceImage() {
    cudaFree(pixels_);  // Culprit.
  }
  DeviceImage(const DeviceImage&) = delete;
  float* data() const { return pixels_; }

 private:
  float* pixels_ = nullptr;
};

struct Workspace {
  DeviceImage difference, smoothed;
};

__global__ void expose(float* image, int flaw_spacing) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  const bool flawed = flaw_spacing > 0 && x % flaw_spacing < 5 && y % (flaw_spacing + 30) < 4;
  image[y * kWidth + x] = ((x / 12 + y / 20) % 2 ? 0.7f : 0.3f) + (flawed ? 0.25f : 0.0f);
}

__global__ void compare(const float4* image, const float4* golden, float4* difference) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 a = image[i], b = golden[i];
  difference[i] = {fabsf(a.x - b.x), fabsf(a.y - b.y), fabsf(a.z - b.z), fabsf(a.w - b.w)};
}

template <int Dx, int Dy>
__device__ float window_mean(const float* image, int x, int y) {
  float sum = 0;
  for (int k = -kRadius; k <= kRadius; ++k) {
    sum += image[min(max(y + k * Dy, 0), kHeight - 1) * kWidth + min(max(x + k * Dx, 0), kWidth - 1)];
  }
  return sum * (1.0f / (2 * kRadius + 1));
}

__global__ void smooth_rows(const float* difference, float* smoothed) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  smoothed[y * kWidth + x] = window_mean<1, 0>(difference, x, y);
}

__global__ void flag_defects(const float* smoothed, float limit, unsigned* defects) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (window_mean<0, 1>(smoothed, x, y) > limit) atomicAdd(defects, 1);
}

void inspect(const float* image, const float* golden, const Workspace& work, unsigned* defects) {
  const dim3 grid(kWidth / 512, kHeight);
  compare<<<kPixels / 4 / 256, 256>>>(reinterpret_cast<const float4*>(image),
                                      reinterpret_cast<const float4*>(golden),
                                      reinterpret_cast<float4*>(work.difference.data()));
  smooth_rows<<<grid, 512>>>(work.difference.data(), work.smoothed.data());
  flag_defects<<<grid, 512>>>(work.smoothed.data(), 0.135f, defects);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* golden = on_gpu<float>(kPixels);
  float* images = on_gpu<float>(kImages * kPixels);
  unsigned* defects = on_gpu<unsigned>(1);
  const dim3 grid(kWidth / 512, kHeight);
  expose<<<grid, 512>>>(golden, 0);
  for (int i = 0; i < kImages; ++i) expose<<<grid, 512>>>(images + i * kPixels, 310 + 45 * i);
  const auto kept = fixed ? std::make_unique<Workspace>() : nullptr;

  time_steps(16, [&] {
    for (int i = 0; i < kImages; ++i) {
      if (kept) {
        inspect(images + i * kPixels, golden, *kept, defects);
      } else {
        const Workspace work;  // Culprit.
        inspect(images + i * kPixels, golden, work, defects);
      }
    }
  });

  std::printf("{\"checksum\": %u}\n", read_from_gpu(defects));
}
