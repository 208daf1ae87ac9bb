// This program finds the periods of variable stars from unevenly spaced measurements of their brightness.
// Slow: The periodogram runs one block for each of twelve stars, which leaves most of the GPU idle.
// Fixed: The trial frequencies of a star are spread over many blocks.
// Cause: small-grid
#include <cmath>
#include <random>

#include "examples/planted/planted.cuh"

constexpr int kStars = 12;
constexpr int kVisits = 1024;
constexpr int kTrials = 16384;
constexpr int kThreads = 256;
constexpr float kFrequencyStep = 4e-5f;

// A visit holds a time in days and a magnitude.
__global__ void subtract_mean(const float2* visits, float2* centred) {
  __shared__ float sums[kVisits / 32];
  const float2 visit = visits[blockIdx.x * kVisits + threadIdx.x];
  float sum = visit.y;
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  float total = 0;
  for (const float part : sums) total += part;
  centred[blockIdx.x * kVisits + threadIdx.x] = {visit.x, visit.y - total / kVisits};
}

__global__ void periodogram(const float2* centred, float* power) {
  const int star = blockIdx.x, stride = gridDim.y * kThreads;                                // Culprit.
  for (int trial = blockIdx.y * kThreads + threadIdx.x; trial < kTrials; trial += stride) {  // Culprit.
    const float frequency = (trial + 1) * kFrequencyStep;
    float real = 0, imaginary = 0;
    for (int k = 0; k < kVisits; ++k) {
      const float2 visit = centred[star * kVisits + k];
      float sine, cosine;
      sincospif(2.0f * frequency * visit.x, &sine, &cosine);  // Culprit.
      real += visit.y * cosine;
      imaginary += visit.y * sine;
    }
    power[star * kTrials + trial] = (real * real + imaginary * imaginary) / kVisits;
  }
}

// Powers are positive, so their bits sort as they do and can share a word with the trial's number.
__global__ void strongest(const float* power, unsigned long long* peaks) {
  const unsigned trial = blockIdx.y * blockDim.x + threadIdx.x;
  const unsigned bits = __float_as_uint(power[blockIdx.x * kTrials + trial]);
  if (bits == __reduce_max_sync(~0u, bits)) atomicMax(&peaks[blockIdx.x], (0ull + bits) << 32 | trial);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  std::mt19937 random(5);
  std::uniform_real_distribution<float> day(0, 2000), noise(-0.1f, 0.1f);
  std::vector<float2> curves(kStars * kVisits);
  for (int i = 0; i < kStars * kVisits; ++i) {
    const float time = day(random), period = 3.1f + 2.3f * (i / kVisits);
    curves[i] = {time, 14.0f + 0.4f * std::sin(6.2831853f * time / period) + noise(random)};
  }
  float2* visits = on_gpu<float2>(curves.size());
  float2* centred = on_gpu<float2>(curves.size());
  float* power = on_gpu<float>(kStars * kTrials);
  auto* peaks = on_gpu<unsigned long long>(kStars);
  check(cudaMemcpy(visits, curves.data(), curves.size() * sizeof(float2), cudaMemcpyHostToDevice));
  const dim3 grid(kStars, fixed ? kTrials / kThreads : 1);  // Culprit.

  time_steps(45, [&] {
    subtract_mean<<<kStars, kVisits>>>(visits, centred);
    periodogram<<<grid, kThreads>>>(centred, power);  // Culprit.
    strongest<<<dim3(kStars, kTrials / kThreads), kThreads>>>(power, peaks);
  });

  double days = 0;
  for (int star = 0; star < kStars; ++star) {
    days += 1.0 / (((read_from_gpu(peaks + star) & 0xffffffff) + 1) * kFrequencyStep);
  }
  std::printf("{\"checksum\": %.5f}\n", days);
}
