// Measures how clear the ridges are in each patch of a scanned fingerprint card.
// Slow: The scratch images are allocated and freed for every card.
// Fixed: One set of scratch images serves all cards.
// Cause: allocation-overhead
#include <optional>

#include "examples/planted/planted.cuh"

constexpr int kSize = 2048;
constexpr int kPixels = kSize * kSize;
constexpr int kPatch = 16;
constexpr int kPatches = kSize / kPatch;
constexpr int kCards = 4;

class Scratch {
 public:
  Scratch() {
    check(cudaMalloc(&smooth, kPixels * sizeof(float)));     // Culprit.
    check(cudaMalloc(&gradient, kPixels * sizeof(float2)));  // Culprit.
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    check(cudaFree(smooth));    // Culprit.
    check(cudaFree(gradient));  // Culprit.
  }

  float* smooth = nullptr;
  float2* gradient = nullptr;
};

__device__ int at(int x, int y) { return min(max(y, 0), kSize - 1) * kSize + min(max(x, 0), kSize - 1); }

__global__ void ink_card(float* card, float spacing) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  card[at(x, y)] = sinf(hypotf(x % 512 - 256.0f, 0.7f * (y % 512 - 256.0f)) / spacing) + 0.1f * (x * y % 7);
}

__global__ void blur(const float* card, float* smooth) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float around = card[at(x - 1, y)] + card[at(x + 1, y)] + card[at(x, y - 1)] + card[at(x, y + 1)];
  smooth[at(x, y)] = 0.5f * card[at(x, y)] + 0.125f * around;
}

__global__ void differentiate(const float* s, float2* gradient) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  gradient[at(x, y)] = make_float2(s[at(x + 1, y)] - s[at(x - 1, y)], s[at(x, y + 1)] - s[at(x, y - 1)]);
}

__global__ void coherence(const float2* gradient, float* clarity) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  float along = 0, across = 0, strength = 0;
  for (int row = 0; row < kPatch; ++row) {
    const float2 g = gradient[(blockIdx.y * kPatch + row) * kSize + x];
    along += g.x * g.x - g.y * g.y;
    across += 2.0f * g.x * g.y;
    strength += g.x * g.x + g.y * g.y;
  }
  for (int offset = kPatch / 2; offset > 0; offset /= 2) {
    along += __shfl_down_sync(~0u, along, offset);
    across += __shfl_down_sync(~0u, across, offset);
    strength += __shfl_down_sync(~0u, strength, offset);
  }
  if (x % kPatch == 0)
    clarity[blockIdx.y * kPatches + x / kPatch] = hypotf(along, across) / (strength + 1e-6f);
}

const dim3 kBlock(32, 8);
const dim3 kGrid(kSize / 32, kSize / 8);

void assess(const float* card, const Scratch& scratch, float* clarity) {
  blur<<<kGrid, kBlock>>>(card, scratch.smooth);
  differentiate<<<kGrid, kBlock>>>(scratch.smooth, scratch.gradient);
  coherence<<<dim3(kSize / 256, kPatches), 256>>>(scratch.gradient, clarity);
}

int main(int argc, char** argv) {
  std::optional<Scratch> kept;
  if (wants_fixed(argc, argv)) kept.emplace();
  float* cards = on_gpu<float>(kCards * kPixels);
  float* clarity = on_gpu<float>(kPatches * kPatches);
  for (int c = 0; c < kCards; ++c) ink_card<<<kGrid, kBlock>>>(cards + c * kPixels, 1.4f + 0.1f * c);

  int scanned = 0;
  time_steps(200, [&] {
    const float* card = cards + scanned++ % kCards * kPixels;
    if (kept) {
      assess(card, *kept, clarity);
    } else {
      assess(card, Scratch(), clarity);  // Culprit.
    }
  });

  std::vector<float> map(kPatches * kPatches);
  check(cudaMemcpy(map.data(), clarity, map.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float c : map) total += c;
  std::printf("{\"checksum\": %.4f}\n", total);
}
