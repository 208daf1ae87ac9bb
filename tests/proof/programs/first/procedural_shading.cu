// Shades the hits of scattered rays with four procedural materials.
// Slow: neighbouring hits have different materials, so every warp runs all four shaders in turn.
// Fixed: each block first groups its hits by material.
// Cause: divergence
#include "examples/planted/planted.cuh"

constexpr int kHits = 1 << 21, kBlock = 512;
enum Material { kMarble, kWater, kLeather, kOpal, kMaterials };

struct alignas(16) Hit {
  float u, v, cosine;
  int material;
};

__device__ float fraction(float x) { return x - floorf(x); }

__global__ void trace(Hit* hits, unsigned sample) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = i + sample * kHits;
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  hits[i] = {(x & 1023) / 1024.0f, (x >> 10 & 1023) / 1024.0f, (x >> 20 & 1023) / 1024.0f, int(x >> 30)};
}

__device__ float marble(Hit h) {
  float veins = 0.0f, scale = 2.0f, weight = 0.5f;
  for (int octave = 0; octave < 32; ++octave, scale *= 1.13f, weight *= 0.85f)
    veins += weight * fabsf(__sinf(scale * h.u + octave) * __cosf(scale * h.v));
  return h.cosine * (0.6f + 0.4f * __sinf(9.0f * h.u + veins));
}

__device__ float water(Hit h) {
  float slope = 0.0f, kx = 3.0f, ky = 1.0f;
  for (int wave = 0; wave < 32; ++wave) {
    const float phase = kx * h.u + ky * h.v + slope, turned = 0.8f * kx - 0.7f * ky;
    slope += 0.03f * __expf(__sinf(phase) - 1.0f);
    ky = 0.7f * kx + 0.8f * ky, kx = turned;
  }
  return 0.02f + 0.98f * __powf(1.0f - 0.9f * __saturatef(h.cosine + slope - 0.4f), 5.0f);
}

__device__ float leather(Hit h) {
  float nearest = 1.0f;
  for (int pore = 0; pore < 36; ++pore) {
    const float du = fraction(h.u + 0.7549f * pore) - 0.5f, dv = fraction(h.v + 0.5698f * pore) - 0.5f;
    nearest = fminf(nearest, du * du + dv * dv);
  }
  return h.cosine * (0.2f + 3.0f * sqrtf(nearest));
}

__device__ float opal(Hit h) {
  const float path = (4.0f + 3.0f * h.u * h.v) * sqrtf(1.1f + h.cosine * h.cosine);
  float reflected = 0.0f;
  for (int band = 0; band < 36; ++band) {
    const float fringe = __cosf(path * (1.4f + 0.03f * band));
    reflected += __fdividef(0.32f + 0.32f * fringe, 1.03f + 0.32f * fringe);
  }
  return reflected / 36;
}

__global__ void shade(const Hit* hits, float* radiance) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  const Hit h = hits[i];
  if (h.material == kMarble) radiance[i] = marble(h);    // Culprit.
  if (h.material == kWater) radiance[i] = water(h);      // Culprit.
  if (h.material == kLeather) radiance[i] = leather(h);  // Culprit.
  if (h.material == kOpal) radiance[i] = opal(h);        // Culprit.
}

__global__ void shade_v2(const Hit* hits, float* radiance) {
  __shared__ Hit grouped[kBlock];
  __shared__ float shaded[kBlock];
  __shared__ int counts[kMaterials];
  const int i = blockIdx.x * kBlock + threadIdx.x;
  Hit h = hits[i];
  if (threadIdx.x < kMaterials) counts[threadIdx.x] = 0;
  __syncthreads();
  int slot = atomicAdd(&counts[h.material], 1);
  __syncthreads();
  for (int m = 0; m < kMaterials; ++m) slot += m < h.material ? counts[m] : 0;
  grouped[slot] = h;
  __syncthreads();
  h = grouped[threadIdx.x];
  const int m = h.material;
  shaded[threadIdx.x] = m == kMarble    ? marble(h)
                        : m == kWater   ? water(h)
                        : m == kLeather ? leather(h)
                                        : opal(h);
  __syncthreads();
  radiance[i] = shaded[slot];
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  Hit* hits = on_gpu<Hit>(kHits);
  float* radiance = on_gpu<float>(kHits);
  unsigned sample = 0;
  time_steps(400, [&] {
    trace<<<kHits / kBlock, kBlock>>>(hits, sample++);
    (fixed ? shade_v2 : shade)<<<kHits / kBlock, kBlock>>>(hits, radiance);
  });
  std::vector<float> image(1 << 18);
  check(cudaMemcpy(image.data(), radiance, image.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (size_t i = 0; i < image.size(); ++i) sum += image[i] * (1 + i % 5);
  std::printf("{\"checksum\": %.9g}\n", sum);
}
