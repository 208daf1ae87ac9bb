// Runs a motion-adaptive temporal filter over the luma planes of eight 4K cameras and stamps a logo on each.
// Slow: each thread loads and stores single bytes. Fixed: each thread handles sixteen pixels as one vector.
// Cause: narrow-accesses
#include <cstdint>

#include "examples/planted/planted.cuh"

constexpr int kWidth = 3840, kHeight = 2160, kCameras = 8;
constexpr int kPixels = kWidth * kHeight * kCameras;
constexpr int kLogoWidth = 256, kLogoHeight = 64, kMotion = 24;
static_assert(kPixels % (16 * 256) == 0);

__global__ void test_pattern(uint32_t* frame, unsigned seed) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned grain = (i + seed) * 2654435761u;
  grain = (grain ^ (grain >> 15)) * 0x846ca68bu;
  frame[i] = (i % (kWidth / 4) / 5) * 0x01010101u + (grain & 0x1f1f1f1fu);
}

// A still pixel is mostly its history, and a moving one is taken as it comes.
__device__ __forceinline__ unsigned settle(unsigned now, unsigned before) {
  return __usad(now, before, 0) > kMotion ? now : (now + 3 * before + 2) / 4;
}

__global__ void temporal_filter(const uint8_t* __restrict__ frame, uint8_t* __restrict__ history) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint8_t now = frame[i];       // Culprit.
  const uint8_t before = history[i];  // Culprit.
  history[i] = settle(now, before);   // Culprit.
}

__device__ __forceinline__ unsigned settle_word(unsigned now, unsigned before) {
  unsigned packed = 0;
#pragma unroll
  for (int shift = 0; shift < 32; shift += 8)
    packed |= settle((now >> shift) & 255, (before >> shift) & 255) << shift;
  return packed;
}

__global__ void temporal_filter_v2(const uint4* __restrict__ frame, uint4* __restrict__ history) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint4 a = frame[i], b = history[i];
  history[i] = {settle_word(a.x, b.x), settle_word(a.y, b.y), settle_word(a.z, b.z), settle_word(a.w, b.w)};
}

__global__ void stamp_logo(uint32_t* picture, const uint32_t* logo) {
  const int x = threadIdx.x, y = blockIdx.x * blockDim.y + threadIdx.y;
  uint32_t& word = picture[(blockIdx.y * kHeight + 32 + y) * (kWidth / 4) + 32 + x];
  word = __vmaxu4(word, logo[y * (kLogoWidth / 4) + x]);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  uint8_t* frames[2] = {on_gpu<uint8_t>(kPixels), on_gpu<uint8_t>(kPixels)};
  uint8_t* history = on_gpu<uint8_t>(kPixels);
  uint32_t* logo = on_gpu<uint32_t>(kLogoWidth / 4 * kLogoHeight);
  check(cudaMemset(logo, 200, kLogoWidth * kLogoHeight));
  for (int f = 0; f < 2; ++f)
    test_pattern<<<kPixels / 4 / 256, 256>>>(reinterpret_cast<uint32_t*>(frames[f]), 977 * f);
  int tick = 0;
  time_steps(300, [&] {
    const uint8_t* frame = frames[tick++ % 2];
    if (fixed) {
      temporal_filter_v2<<<kPixels / 16 / 256, 256>>>(reinterpret_cast<const uint4*>(frame),
                                                      reinterpret_cast<uint4*>(history));
    } else {
      temporal_filter<<<kPixels / 256, 256>>>(frame, history);
    }
    stamp_logo<<<dim3(kLogoHeight / 2, kCameras), dim3(kLogoWidth / 4, 2)>>>(
        reinterpret_cast<uint32_t*>(history), logo);
  });
  std::vector<uint8_t> rows(kWidth * 128);
  check(cudaMemcpy(rows.data(), history + kPixels - rows.size(), rows.size(), cudaMemcpyDeviceToHost));
  long sum = 0;
  for (size_t i = 0; i < rows.size(); ++i) sum += rows[i] * long(1 + i % 7);
  std::printf("{\"checksum\": %ld}\n", sum);
}
