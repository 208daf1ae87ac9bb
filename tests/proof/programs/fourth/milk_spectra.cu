// This program standardises infrared spectra of milk samples and predicts their fat content.
// Slow: One thread standardises a whole spectrum, so the threads of a warp read and write far apart.
// Fixed: One warp standardises a spectrum, with its threads on neighbouring bands.
// Cause: uncoalesced
#include "examples/planted/planted.cuh"

constexpr int kSamples = 131072;
constexpr int kBands = 768;

__device__ float warp_sum(float value) {
  for (int gap = 16; gap > 0; gap /= 2) value += __shfl_xor_sync(~0u, value, gap);
  return value;
}

__global__ void synthesise(float* spectra) {
  const int sample = blockIdx.x, band = threadIdx.x;
  const float fat = 0.3f + 0.002f * (sample * 37 % 211);
  const float x = (band - 300) / 25.0f, y = (band - 520) / 60.0f;
  spectra[sample * kBands + band] = 0.01f * (sample % 13) + fat * expf(-x * x) + 0.5f * expf(-y * y);
}

__global__ void standardise_by_thread(const float* spectra, float* standard, int bands) {
  const int start = (blockIdx.x * blockDim.x + threadIdx.x) * bands;  // Culprit.
  float sum = 0, squares = 0;
  for (int band = 0; band < bands; ++band) {
    const float value = spectra[start + band];  // Culprit.
    sum += value;
    squares += value * value;
  }
  const float mean = sum / bands, scale = rsqrtf(squares / bands - mean * mean);
  for (int band = 0; band < bands; ++band) {
    standard[start + band] = (spectra[start + band] - mean) * scale;  // Culprit.
  }
}

__global__ void standardise_by_warp(const float* spectra, float* standard, int bands) {
  const int start = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * bands;
  float sum = 0, squares = 0;
  for (int band = threadIdx.x % 32; band < bands; band += 32) {
    const float value = spectra[start + band];
    sum += value;
    squares += value * value;
  }
  const float mean = warp_sum(sum) / bands, scale = rsqrtf(warp_sum(squares) / bands - mean * mean);
  for (int band = threadIdx.x % 32; band < bands; band += 32) {
    standard[start + band] = (spectra[start + band] - mean) * scale;
  }
}

__global__ void predict_fat(const float* standard, const float* calibration, float* fat) {
  const int sample = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  float sum = 0;
#pragma unroll
  for (int band = 0; band < kBands; band += 32) {
    sum += standard[sample * kBands + band + lane] * calibration[band + lane];
  }
  sum = warp_sum(sum);
  if (lane == 0) fat[sample] = sum;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* spectra = on_gpu<float>(kSamples * kBands);
  float* standard = on_gpu<float>(kSamples * kBands);
  float* calibration = on_gpu<float>(kBands);
  float* fat = on_gpu<float>(kSamples);
  const std::vector<float> window(40, 0.05f);
  check(cudaMemcpy(calibration + 280, window.data(), window.size() * sizeof(float), cudaMemcpyHostToDevice));
  synthesise<<<kSamples, kBands>>>(spectra);

  time_steps(70, [&] {
    if (fixed) {
      standardise_by_warp<<<kSamples / 4, 128>>>(spectra, standard, kBands);
    } else {
      standardise_by_thread<<<kSamples / 128, 128>>>(spectra, standard, kBands);
    }
    predict_fat<<<kSamples / 8, 256>>>(standard, calibration, fat);
  });

  std::vector<float> results(kSamples);
  check(cudaMemcpy(results.data(), fat, kSamples * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : results) total += value;
  std::printf("{\"checksum\": %.6f}\n", total / kSamples);
}
