// Finds how far the ropes of a tall building's lifts swing for many rope tensions and building motions.
// Slow: The launch bounds ask for eight blocks on each multiprocessor, so the rope does not fit in registers.
// Fixed: The launch bounds ask for one block, and the rope stays in registers.
// Cause: register-spill
#include "examples/planted/planted.cuh"

constexpr int kCases = 1 << 18;
constexpr int kNodes = 36;
constexpr int kTicks = 200;
constexpr int kThreads = 256;

struct Scenario {
  float stiffness;
  float frequency;
};

__global__ void lay_out_scenarios(Scenario* scenarios, float car_load) {
  const int c = blockIdx.x * kThreads + threadIdx.x;
  scenarios[c] = {0.15f + 0.3f * car_load + 0.0004f * (c % 512), 0.03f + 0.0002f * (c / 512)};
}

template <int kBlocks>
__global__ void __launch_bounds__(kThreads, kBlocks) swing(const Scenario* cases, float* sway) {  // Culprit.
  const int c = blockIdx.x * kThreads + threadIdx.x;
  const Scenario s = cases[c];
  float x[kNodes] = {}, v[kNodes] = {};  // Culprit.
  float peak = 0;
  for (int tick = 0; tick < kTicks; ++tick) {
    x[0] = 0.1f * __sinf(s.frequency * tick);
#pragma unroll
    for (int n = 1; n < kNodes - 1; ++n) {
      v[n] = 0.998f * v[n] + s.stiffness * (x[n - 1] - 2.0f * x[n] + x[n + 1]);  // Culprit.
    }
#pragma unroll
    for (int n = 1; n < kNodes - 1; ++n) x[n] += v[n];  // Culprit.
    peak = fmaxf(peak, fabsf(x[kNodes / 2]));
  }
  sway[c] = peak;
}

__global__ void keep_worst(const float* sway, float* worst) {
  const int c = blockIdx.x * kThreads + threadIdx.x;
  worst[c] = fmaxf(worst[c], sway[c]);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Scenario* scenarios = on_gpu<Scenario>(kCases);
  float* sway = on_gpu<float>(kCases);
  float* worst = on_gpu<float>(kCases);

  constexpr int kGrid = kCases / kThreads;
  int passengers = 0;
  time_steps(24, [&] {
    lay_out_scenarios<<<kGrid, kThreads>>>(scenarios, passengers++ % 21 / 20.0f);
    if (fixed) {
      swing<1><<<kGrid, kThreads>>>(scenarios, sway);
    } else {
      swing<8><<<kGrid, kThreads>>>(scenarios, sway);
    }
    keep_worst<<<kGrid, kThreads>>>(sway, worst);
  });

  std::vector<float> metres(kCases);
  check(cudaMemcpy(metres.data(), worst, kCases * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float m : metres) total += m;
  std::printf("{\"checksum\": %.4f}\n", total);
}
