// Updates the fuel moisture of a landscape grid and rates the fire danger of each cell. Slow: four
// elementwise kernels hand whole grids to each other through memory. Fixed: one kernel does all four stages.
// Cause: unfused-kernels
#include "examples/planted/planted.cuh"

constexpr int kSide = 4096;
constexpr int kQuads = kSide * kSide / 4;

struct Equilibrium {
  __device__ float operator()(float celsius, float humidity) const {
    return 2.2f + 0.16f * humidity - 0.027f * celsius;
  }
};

struct Drying {
  float rate;
  __device__ float operator()(float now, float target) const { return now + rate * (target - now); }
};

struct Spread {
  __device__ float operator()(float moisture, float wind) const {
    return __expf(0.05f * wind - 0.14f * moisture);
  }
};

struct Intensity {
  __device__ float operator()(float spread, float fuel) const { return fminf(18.6f * spread * fuel, 100.0f); }
};

template <class Rule>
__device__ float4 each(Rule rule, float4 a, float4 b) {
  return {rule(a.x, b.x), rule(a.y, b.y), rule(a.z, b.z), rule(a.w, b.w)};
}

template <class Rule>
__global__ void map_layers(Rule rule, const float4* a, const float4* b, float4* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = each(rule, a[i], b[i]);
}

struct Landscape {
  float4 *celsius, *humidity, *wind, *fuel, *moisture, *danger;
};

__global__ void rate_danger(Landscape land, Drying drying) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 target = each(Equilibrium{}, land.celsius[i], land.humidity[i]);
  const float4 moisture = each(drying, land.moisture[i], target);
  land.danger[i] = each(Intensity{}, each(Spread{}, moisture, land.wind[i]), land.fuel[i]);
  land.moisture[i] = moisture;
}

__global__ void synthesise(float* layer, float mean, float swing, float wavenumber) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  layer[i] = mean + swing * __sinf(wavenumber * (i % kSide)) * __cosf(wavenumber * (i / kSide));
}

float4* make_layer(float mean, float swing, float wavenumber) {
  float4* layer = on_gpu<float4>(kQuads);
  synthesise<<<kQuads / 64, 256>>>(reinterpret_cast<float*>(layer), mean, swing, wavenumber);
  return layer;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const Landscape land{make_layer(28, 8, 0.002f),   make_layer(40, 25, 0.003f), make_layer(20, 15, 0.005f),
                       make_layer(1.5f, 1, 0.011f), make_layer(16, 4, 0.007f),  on_gpu<float4>(kQuads)};
  float4* target = on_gpu<float4>(kQuads);
  float4* spread = on_gpu<float4>(kQuads);
  const Drying drying{0.02f};
  const int blocks = kQuads / 256;

  time_steps(160, [&] {
    if (fixed) {
      rate_danger<<<blocks, 256>>>(land, drying);
      return;
    }
    map_layers<<<blocks, 256>>>(Equilibrium{}, land.celsius, land.humidity, target);  // Culprit.
    map_layers<<<blocks, 256>>>(drying, land.moisture, target, land.moisture);        // Culprit.
    map_layers<<<blocks, 256>>>(Spread{}, land.moisture, land.wind, spread);          // Culprit.
    map_layers<<<blocks, 256>>>(Intensity{}, spread, land.fuel, land.danger);         // Culprit.
  });

  std::vector<float> strip(64 * kSide);
  check(cudaMemcpy(strip.data(), land.danger + kQuads / 2, strip.size() * 4, cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float danger : strip) checksum += danger;
  std::printf("{\"checksum\": %.9g}\n", checksum);
}
