// Turns the red and near-infrared bands of a satellite tile into a running estimate of crop biomass.
// Slow: five elementwise kernels pass whole rasters to one another. Fixed: one kernel does all the stages.
// Cause: unfused-kernels
#include "examples/planted/planted.cuh"

constexpr int kSide = 5120, kQuads = kSide * kSide / 4, kBlock = 256, kGrid = kQuads / kBlock;

struct Band {
  float gain, haze;
};

__device__ float reflectance(float radiance, Band band) {
  return __saturatef(band.gain * radiance - band.haze);
}
__device__ float savi(float red, float nir) { return __fdividef(1.5f * (nir - red), nir + red + 0.5f); }
__device__ float absorbed(float index) { return 1.0f - __expf(-2.2f * fmaxf(index - 0.05f, 0.0f)); }
__device__ float grown(float biomass, float share, float sun) {
  return 0.995f * biomass + 1.4f * sun * share;
}

template <class F, class... Quad>
__device__ float4 each(F f, Quad... q) {
  return {f(q.x...), f(q.y...), f(q.z...), f(q.w...)};
}

__device__ int quad() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void acquire(float4* band, float mean, float frequency) {
  const float x = quad() % (kSide / 4) * 4, row = __sinf(quad() / (kSide / 4) * frequency);
  const auto radiance = [=](float u) { return mean * (1.0f + 0.5f * row * __cosf(u * frequency)); };
  band[quad()] = each(radiance, float4{x, x + 1, x + 2, x + 3});
}

__global__ void correct_atmosphere(const float4* radiance, Band band, float4* surface) {
  surface[quad()] = each([=](float r) { return reflectance(r, band); }, radiance[quad()]);
}

__global__ void vegetation_index(const float4* red, const float4* nir, float4* index) {
  index[quad()] = each([](float r, float n) { return savi(r, n); }, red[quad()], nir[quad()]);
}

__global__ void canopy_absorption(const float4* index, float4* share) {
  share[quad()] = each([](float v) { return absorbed(v); }, index[quad()]);
}

__global__ void grow(const float4* share, float sun, float4* biomass) {
  biomass[quad()] = each([=](float b, float s) { return grown(b, s, sun); }, biomass[quad()], share[quad()]);
}

__global__ void survey(const float4* red, const float4* nir, Band red_band, Band nir_band, float sun,
                       float4* biomass) {
  const auto pixel = [=](float r, float n, float b) {
    return grown(b, absorbed(savi(reflectance(r, red_band), reflectance(n, nir_band))), sun);
  };
  biomass[quad()] = each(pixel, red[quad()], nir[quad()], biomass[quad()]);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  const auto raster = [] { return on_gpu<float4>(kQuads); };
  float4 *red = raster(), *nir = raster(), *biomass = raster();
  float4 *red_surface = raster(), *nir_surface = raster(), *index = raster(), *share = raster();
  const Band red_band{0.002f, 0.03f}, nir_band{0.004f, 0.01f};
  acquire<<<kGrid, kBlock>>>(red, 60.0f, 0.011f);
  acquire<<<kGrid, kBlock>>>(nir, 110.0f, 0.004f);
  int day = 0;
  time_steps(150, [&] {
    const float sun = 6.0f + 0.02f * day++;
    if (fixed) {
      survey<<<kGrid, kBlock>>>(red, nir, red_band, nir_band, sun, biomass);
      return;
    }
    correct_atmosphere<<<kGrid, kBlock>>>(red, red_band, red_surface);
    correct_atmosphere<<<kGrid, kBlock>>>(nir, nir_band, nir_surface);     // Culprit.
    vegetation_index<<<kGrid, kBlock>>>(red_surface, nir_surface, index);  // Culprit.
    canopy_absorption<<<kGrid, kBlock>>>(index, share);                    // Culprit.
    grow<<<kGrid, kBlock>>>(share, sun, biomass);                          // Culprit.
  });
  std::vector<float> field(kSide * 64);
  check(cudaMemcpy(field.data(), biomass + kQuads / 2, field.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double yield = 0;
  for (float b : field) yield += b;
  std::printf("{\"checksum\": %.9g}\n", yield);
}
