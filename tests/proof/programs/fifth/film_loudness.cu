// Measures the loudness of the six channels of a film's soundtrack and mixes them down to levelled stereo.
// Slow: The meter runs one block for each channel, so six multiprocessors do all of its work.
// Fixed: Each channel is split among many blocks.
// Cause: small-grid
#include "examples/planted/planted.cuh"

constexpr int kChannels = 6;
constexpr int kSamples = 1 << 23;
constexpr int kMeterThreads = 512;

__global__ void synthesise(float* audio) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x, channel = blockIdx.y;
  const float swell = 0.6f + 0.4f * sinf(2e-6f * t);
  audio[channel * kSamples + t] = swell * sinf(0.0131f * (channel + 2) * (t % 48000)) / (channel + 2);
}

__global__ void measure_energy(const float* audio, float* energy) {
  const float* track = audio + blockIdx.y * kSamples;
  const int stride = gridDim.x * kMeterThreads;
  float sum = 0;
#pragma unroll 4
  for (int t = blockIdx.x * kMeterThreads + threadIdx.x; t < kSamples; t += stride) {  // Culprit.
    sum += track[t] * track[t];                                                        // Culprit.
  }
  __shared__ float partial[kMeterThreads];
  partial[threadIdx.x] = sum;
  for (unsigned half = kMeterThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(&energy[blockIdx.y], partial[0]);
}

__global__ void choose_gain(const float* energy, float target, float* gain) {
  // The loudness standard leaves out the bass channel and weights the surrounds more.
  const float power = energy[0] + energy[1] + energy[2] + 1.41f * (energy[4] + energy[5]);
  *gain = target * rsqrtf(power / kSamples);
}

__global__ void mix_down(const float* audio, const float* gain, float2* stereo) {
  const int t = blockIdx.x * blockDim.x + threadIdx.x;
  const float centre = audio[2 * kSamples + t];
  const float left = audio[t] + 0.707f * (centre + audio[4 * kSamples + t]);
  const float right = audio[kSamples + t] + 0.707f * (centre + audio[5 * kSamples + t]);
  stereo[t] = make_float2(*gain * left, *gain * right);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* audio = on_gpu<float>(kChannels * kSamples);
  float* energy = on_gpu<float>(kChannels);
  float* gain = on_gpu<float>(1);
  float2* stereo = on_gpu<float2>(kSamples);
  synthesise<<<dim3(kSamples / 256, kChannels), 256>>>(audio);

  const dim3 meter_grid(fixed ? 256 : 1, kChannels);  // Culprit.
  time_steps(80, [&] {
    check(cudaMemsetAsync(energy, 0, kChannels * sizeof(float)));
    measure_energy<<<meter_grid, kMeterThreads>>>(audio, energy);  // Culprit.
    choose_gain<<<1, 1>>>(energy, 0.07f, gain);
    mix_down<<<kSamples / 256, 256>>>(audio, gain, stereo);
  });

  std::vector<float2> opening(48000);
  check(cudaMemcpy(opening.data(), stereo, opening.size() * sizeof(float2), cudaMemcpyDeviceToHost));
  double total = 0;
  for (float2 s : opening) total += s.x * s.x + s.y * s.y;
  std::printf("{\"checksum\": %.6f}\n", total);
}
