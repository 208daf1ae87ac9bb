// This program grades a coffee roast from the distribution of lightness in pictures of the beans.
// Slow: Every pixel adds to one small histogram in global memory.
// Fixed: Each block counts in shared memory and adds its totals once.
// Cause: atomic-contention
#include "examples/planted/planted.cuh"

constexpr int kPixels = 16 << 20;
constexpr int kBins = 128;
constexpr int kBlocks = 2048;

__global__ void photograph(uchar4* pixels) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned bits = i * 2654435761u;
  bits = (bits ^ bits >> 15) * 2246822519u;
  const unsigned shade = (bits >> 27) + (bits >> 20 & 31);
  pixels[i] = make_uchar4(80 + shade, 45 + shade, 20 + shade / 2, 255);
}

__global__ void to_lightness(const uchar4* pixels, float* lightness) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPixels; i += gridDim.x * blockDim.x) {
    const uchar4 pixel = pixels[i];
    const float luma = (0.2126f * pixel.x + 0.7152f * pixel.y + 0.0722f * pixel.z) * (1.0f / 255);
    lightness[i] = 1.16f * __powf(luma, 0.733f) - 0.16f;
  }
}

__device__ int bin_of(float lightness) { return min(kBins - 1, max(0, int(lightness * kBins))); }

__global__ void count_shades(const float* lightness, unsigned* histogram) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPixels; i += gridDim.x * blockDim.x) {
    atomicAdd(&histogram[bin_of(lightness[i])], 1u);  // Culprit.
  }
}

__global__ void count_shades_by_block(const float* lightness, unsigned* histogram) {
  __shared__ unsigned counts[kBins];
  if (threadIdx.x < kBins) counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPixels; i += gridDim.x * blockDim.x) {
    atomicAdd(&counts[bin_of(lightness[i])], 1u);
  }
  __syncthreads();
  if (threadIdx.x < kBins && counts[threadIdx.x]) atomicAdd(&histogram[threadIdx.x], counts[threadIdx.x]);
}

// The darkest and the lightest tenth are shadows and chaff, so the grade leaves them out.
__global__ void trimmed_mean(const unsigned* histogram, float* grade) {
  float seen = 0, sum = 0;
  for (int bin = 0; bin < kBins; ++bin) {
    const float share = float(histogram[bin]) / kPixels;
    sum += bin * fmaxf(0.0f, fminf(seen + share, 0.9f) - fmaxf(seen, 0.1f));
    seen += share;
  }
  *grade = sum / 0.8f;
}

int main(int argc, char** argv) {
  const auto count = wants_fixed(argc, argv) ? count_shades_by_block : count_shades;
  uchar4* pixels = on_gpu<uchar4>(kPixels);
  float* lightness = on_gpu<float>(kPixels);
  unsigned* histogram = on_gpu<unsigned>(kBins);
  float* grade = on_gpu<float>(1);
  photograph<<<kPixels / 256, 256>>>(pixels);

  time_steps(40, [&] {
    to_lightness<<<kBlocks, 256>>>(pixels, lightness);
    check(cudaMemsetAsync(histogram, 0, kBins * sizeof(unsigned)));
    count<<<kBlocks, 256>>>(lightness, histogram);
    trimmed_mean<<<1, 1>>>(histogram, grade);
  });
  std::printf("{\"checksum\": %.6f}\n", read_from_gpu(grade));
}
