// Reprices a book of call options under market scenarios and keeps the worst loss of each, for margining.
// Slow: double literals pull the Black-Scholes formula into double precision. Fixed: it stays in float.
// Cause: fp64-bound
#include "examples/planted/planted.cuh"

constexpr int kOptions = 1 << 19, kScenarios = 64;
constexpr float kRate = 0.03f;

struct alignas(16) Option {
  float spot, strike, years, volatility;
};

struct alignas(16) Shock {
  float spot, volatility, rate, days;
};

__global__ void open_book(Option* book) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float spot = 40.0f + i / 4096;
  book[i] = {spot, spot * (0.8f + i % 64 / 160.0f), 0.25f + i / 64 % 64 / 32.0f, 0.18f + i % 13 * 0.02f};
}

// The first scenario is the market as it stands.
__global__ void draw_scenarios(Shock* shocks, float severity) {
  const int s = threadIdx.x;
  const float size = severity * s / kScenarios;
  shocks[s] = {0.15f * size * cospif(0.37f * s), 0.3f * size * sinpif(0.61f * s), 0.01f * size,
               s ? 2.0f : 0.0f};
}

struct Pricer {
  __device__ static float call(float spot, float strike, float years, float sigma, float rate) {
    const float spread = sigma * sqrtf(years);
    const float d1 = (log(1.0 * spot / strike) + (rate + 0.5 * sigma * sigma) * years) / spread;  // Culprit.
    const float n1 = 0.5 * erfc(-0.7071067811865476 * d1);                                        // Culprit.
    const float n2 = 0.5 * erfc(-0.7071067811865476 * (d1 - spread));                             // Culprit.
    return spot * n1 - strike * exp(-1.0 * rate * years) * n2;                                    // Culprit.
  }
};

struct PricerV2 {
  __device__ static float call(float spot, float strike, float years, float sigma, float rate) {
    const float spread = sigma * sqrtf(years);
    const float d1 = (logf(spot / strike) + (rate + 0.5f * sigma * sigma) * years) / spread;
    const float n1 = 0.5f * erfcf(-0.70710678f * d1);
    const float n2 = 0.5f * erfcf(-0.70710678f * (d1 - spread));
    return spot * n1 - strike * expf(-rate * years) * n2;
  }
};

template <class Model>
__global__ void worst_loss(const Option* __restrict__ book, const Shock* __restrict__ shocks, float* loss) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Option o = book[i];
  float today = 0.0f, worst = 0.0f;
  for (int s = 0; s < kScenarios; ++s) {
    const Shock move = shocks[s];
    const float price = Model::call(o.spot * (1.0f + move.spot), o.strike, o.years - move.days * (1.0f / 365),
                                    o.volatility * (1.0f + move.volatility), kRate + move.rate);
    if (s == 0) today = price;
    worst = fmaxf(worst, today - price);
  }
  loss[i] = worst;
}

// The margin rises at once and falls slowly.
__global__ void update_margin(const float* loss, float* margin) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  margin[i] = fmaxf(1.25f * loss[i], 0.98f * margin[i]);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  auto* book = on_gpu<Option>(kOptions);
  auto* shocks = on_gpu<Shock>(kScenarios);
  float *loss = on_gpu<float>(kOptions), *margin = on_gpu<float>(kOptions);
  constexpr int blocks = kOptions / 128;
  open_book<<<blocks, 128>>>(book);
  int run = 0;
  time_steps(120, [&] {
    draw_scenarios<<<1, kScenarios>>>(shocks, 1.0f + 0.05f * (run++ % 7));
    if (fixed) {
      worst_loss<PricerV2><<<blocks, 128>>>(book, shocks, loss);
    } else {
      worst_loss<Pricer><<<blocks, 128>>>(book, shocks, loss);
    }
    update_margin<<<blocks, 128>>>(loss, margin);
  });
  std::vector<float> result(kOptions);
  check(cudaMemcpy(result.data(), margin, kOptions * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float m : result) total += m;
  std::printf("{\"checksum\": %.9g}\n", total);
}
