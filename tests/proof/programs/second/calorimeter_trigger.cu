// Fits the pulses in batches of calorimeter waveforms and sums the energy of each event. Slow: every batch
// is uploaded from ordinary pageable memory. Fixed: the read-out buffer is page-locked once.
// Cause: pageable-copies
#include "examples/planted/planted.cuh"

constexpr int kEvents = 2048, kChannels = 256, kSamples = 16;
constexpr int kPulses = kEvents * kChannels;
constexpr int kTrials = 24;

__host__ __device__ inline float pulse_shape(float t) {
  const float u = fmaxf(t, 0.0f) * 0.5f;
  return u * expf(1.0f - u);
}

// Each trial is the pulse shape at one arrival time, scaled to unit length.
__constant__ float trial_shapes[kTrials][kSamples];

__global__ void fit_pulses(const float* samples, float pedestal, float* amplitude) {
  const int pulse = blockIdx.x * blockDim.x + threadIdx.x;
  float wave[kSamples];
  for (int s = 0; s < kSamples; ++s) wave[s] = samples[s * kPulses + pulse] - pedestal;
  float best = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    float overlap = 0;
    for (int s = 0; s < kSamples; ++s) overlap += wave[s] * trial_shapes[trial][s];
    best = fmaxf(best, overlap);
  }
  amplitude[pulse] = best;
}

__global__ void sum_events(const float* amplitude, float noise_cut, float* energy) {
  const int event = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int channel = threadIdx.x; channel < kChannels; channel += 32) {
    const float counts = amplitude[event * kChannels + channel];
    if (counts > noise_cut) sum += 0.012f * counts;
  }
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x == 0) energy[event] = sum;
}

void upload_trial_shapes() {
  static float shapes[kTrials][kSamples];
  for (int trial = 0; trial < kTrials; ++trial) {
    float norm = 0;
    for (int s = 0; s < kSamples; ++s) {
      shapes[trial][s] = pulse_shape(s - 6.0f * trial / kTrials);
      norm += shapes[trial][s] * shapes[trial][s];
    }
    for (float& value : shapes[trial]) value /= sqrtf(norm);
  }
  check(cudaMemcpyToSymbol(trial_shapes, shapes, sizeof shapes));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  upload_trial_shapes();
  std::vector<float> readout(kSamples * kPulses);
  for (int s = 0; s < kSamples; ++s) {
    const float shape = pulse_shape(s - 2.6f);
    for (int p = 0; p < kPulses; ++p) readout[s * kPulses + p] = 50.0f + shape * (p * 37 % 211);
  }
  const size_t bytes = readout.size() * sizeof(float);
  if (fixed) check(cudaHostRegister(readout.data(), bytes, cudaHostRegisterDefault));
  float* samples = on_gpu<float>(readout.size());
  float* amplitude = on_gpu<float>(kPulses);
  float* energy = on_gpu<float>(kEvents);

  time_steps(20, [&] {
    check(cudaMemcpyAsync(samples, readout.data(), bytes, cudaMemcpyHostToDevice));  // Culprit.
    fit_pulses<<<kPulses / 256, 256>>>(samples, 50.0f, amplitude);
    sum_events<<<kEvents / 8, dim3(32, 8)>>>(amplitude, 15.0f, energy);
  });

  std::vector<float> result(kEvents);
  check(cudaMemcpy(result.data(), energy, kEvents * sizeof(float), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float gev : result) checksum += gev;
  std::printf("{\"checksum\": %.9g}\n", checksum);
  if (fixed) check(cudaHostUnregister(readout.data()));
}
