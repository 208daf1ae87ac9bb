// Filters the recordings of a fibre-optic cable along a railway, one section of cable at a time.
// Slow: Upload, filtering and download of all sections follow one another in a single stream.
// Fixed: The sections take turns among four streams, so copies run while kernels do.
// Cause: no-overlap
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kSections = 16;
constexpr int kTraces = 256;
constexpr int kLength = 8192;
constexpr int kValues = kTraces * kLength;
constexpr std::size_t kBytes = kValues * sizeof(float);
constexpr int kTaps = 384;
constexpr int kThreads = 256;

__constant__ float taps[kTaps];

__global__ void strain_rate(const float* phase, float* rate) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const float turn = i % kLength == 0 ? 0.0f : phase[i] - phase[i - 1];
  rate[i] = turn - 6.2831853f * rintf(turn / 6.2831853f);
}

__global__ void band_pass(const float* rate, float* filtered) {
  __shared__ float window[kThreads + kTaps];
  const int first = blockIdx.x * kThreads;
  for (int w = threadIdx.x; w < kThreads + kTaps; w += kThreads) {
    window[w] = first % kLength + w < kLength ? rate[first + w] : 0.0f;
  }
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int k = 0; k < kTaps; ++k) sum += taps[k] * window[threadIdx.x + k];
  filtered[first + threadIdx.x] = sum;
}

struct Lane {
  Lane() { check(cudaStreamCreate(&stream)); }
  cudaStream_t stream = nullptr;
  float* phase = on_gpu<float>(kValues);
  float* rate = on_gpu<float>(kValues);
  float* filtered = on_gpu<float>(kValues);
};

void process(const Lane& lane, const float* in, float* out) {
  check(cudaMemcpyAsync(lane.phase, in, kBytes, cudaMemcpyHostToDevice, lane.stream));  // Culprit.
  strain_rate<<<kValues / kThreads, kThreads, 0, lane.stream>>>(lane.phase, lane.rate);
  band_pass<<<kValues / kThreads, kThreads, 0, lane.stream>>>(lane.rate, lane.filtered);
  check(cudaMemcpyAsync(out, lane.filtered, kBytes, cudaMemcpyDeviceToHost, lane.stream));  // Culprit.
}

int main(int argc, char** argv) {
  const std::vector<Lane> lanes(wants_fixed(argc, argv) ? 4 : 1);  // Culprit.
  float design[kTaps];
  for (int k = 0; k < kTaps; ++k) design[k] = std::sin(3.14159f * k / kTaps) * std::cos(0.2f * k) / 100;
  check(cudaMemcpyToSymbol(taps, design, sizeof design));
  float* recorded = pinned<float>(kSections * kValues);
  float* cleaned = pinned<float>(kSections * kValues);
  std::vector<float> rumble(1 << 16);
  for (std::size_t t = 0; t < rumble.size(); ++t) rumble[t] = 2 * std::sin(0.2f * t) + std::sin(0.9f * t);
  for (int i = 0; i < kSections * kValues; ++i)
    recorded[i] = rumble[i & 0xffff] * (1 + 0.02f * (i / kValues));

  time_steps(30, [&] {
    for (int s = 0; s < kSections; ++s) {
      process(lanes[s % lanes.size()], recorded + s * kValues, cleaned + s * kValues);  // Culprit.
    }
    check(cudaDeviceSynchronize());
  });

  double power = 0;
  for (int i = 0; i < kSections * kValues; i += 101) power += cleaned[i] * cleaned[i];
  std::printf("{\"checksum\": %.4f}\n", power);
}
