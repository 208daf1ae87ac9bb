// This program integrates the drug release of tablets with six kinds of formulation and scores each one.
// Slow: The formulations are mixed at random, so every warp runs all six release laws in turn.
// Fixed: The tablets are grouped by formulation when they are loaded.
// Cause: divergence
#include <random>

#include "examples/planted/planted.cuh"

enum Formulation { kPowder, kEroding, kMatrix, kCoated, kOsmotic, kSwelling, kFormulations };

struct alignas(16) Tablet {
  int formulation;
  float rate, shape, dose;
};

constexpr int kTablets = 1 << 19;
constexpr int kMinutes = 1080;
constexpr float kHour = 1.0f / 60;

template <class Law>
__device__ float integrate(Law law) {
  float left = 1.0f;
  for (int minute = 1; minute <= kMinutes; ++minute) {
    left = fmaxf(left - kHour * law(left, minute * kHour), 1e-4f);
  }
  return 1.0f - left;
}

__global__ void dissolve(const Tablet* tablets, float* released) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Tablet tablet = tablets[i];
  const float k = tablet.rate, n = tablet.shape;
  float share = 0;
  switch (tablet.formulation) {  // Culprit.
    case kPowder:
      share = integrate([=](float m, float) { return k * m * (1.0f - n * (1.0f - m)); });  // Culprit.
      break;
    case kEroding:
      share = integrate([=](float m, float) { return k * __powf(m, n); });  // Culprit.
      break;
    case kMatrix:
      share = integrate([=](float m, float t) { return k * m * rsqrtf(t + n); });  // Culprit.
      break;
    case kCoated:
      share = integrate([=](float m, float t) { return k * m * (1.0f - __expf(-n * t)); });  // Culprit.
      break;
    case kOsmotic:
      share = integrate([=](float m, float) { return __fdividef(k * m, n + m); });  // Culprit.
      break;
    case kSwelling:
      share = integrate([=](float m, float t) { return k * m * __logf(1.0f + n * t); });  // Culprit.
      break;
  }
  released[i] = share * tablet.dose;
}

__global__ void score(const float* released, float target, float* miss) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  miss[i] = fabsf(released[i] - target) / target;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::mt19937 random(11);
  std::uniform_real_distribution<float> unit(0, 1);
  std::vector<Tablet> batch(kTablets);
  for (Tablet& tablet : batch) {
    tablet = {int(random() % kFormulations), 0.03f + 0.07f * unit(random), 0.3f + 0.5f * unit(random),
              190.0f + 20.0f * unit(random)};
  }
  if (fixed) {
    std::stable_sort(batch.begin(), batch.end(),
                     [](const Tablet& a, const Tablet& b) { return a.formulation < b.formulation; });
  }
  Tablet* tablets = on_gpu<Tablet>(kTablets);
  float* released = on_gpu<float>(kTablets);
  float* miss = on_gpu<float>(kTablets);
  check(cudaMemcpy(tablets, batch.data(), kTablets * sizeof(Tablet), cudaMemcpyHostToDevice));

  time_steps(100, [&] {
    dissolve<<<kTablets / 256, 256>>>(tablets, released);
    score<<<kTablets / 256, 256>>>(released, 160.0f, miss);
  });

  std::vector<float> results(kTablets);
  check(cudaMemcpy(results.data(), miss, kTablets * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : results) total += value;
  std::printf("{\"checksum\": %.3f}\n", total);
}
