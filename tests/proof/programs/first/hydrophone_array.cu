// Uploads, filters and downloads the recordings of eight hydrophones, with a stream for each.
// Slow: the filter design runs on the legacy default stream, so each channel waits for the one before.
// Fixed: it is launched on the stream of its channel.
// Cause: serialized-streams
#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kChannels = 8, kSamples = 1 << 20, kTaps = 192, kBlock = 256;

struct Channel {
  cudaStream_t stream;
  float *recording, *result;
  float *raw, *filtered, *taps;
  float low, high;
};

__device__ float low_pass(float cutoff, float t) { return sinpif(2.0f * cutoff * t) / (3.14159265f * t); }

__global__ void design_filter(float* taps, float low, float high) {
  const float t = threadIdx.x - 0.5f * (kTaps - 1);
  const float hamming = 0.54f - 0.46f * cospif(2.0f * threadIdx.x / (kTaps - 1));
  taps[threadIdx.x] = hamming * (low_pass(high, t) - low_pass(low, t));
}

__global__ void band_pass(const float* __restrict__ raw, const float* __restrict__ taps, float* filtered) {
  __shared__ float window[kBlock + kTaps], weights[kTaps];
  const int first = blockIdx.x * kBlock;
  for (int i = threadIdx.x; i < kBlock + kTaps; i += kBlock)
    window[i] = first + i < kSamples ? raw[first + i] : 0.0f;
  if (threadIdx.x < kTaps) weights[threadIdx.x] = taps[threadIdx.x];
  __syncthreads();
  float sum = 0.0f;
#pragma unroll 32
  for (int k = 0; k < kTaps; ++k) sum += weights[k] * window[threadIdx.x + k];
  filtered[first + threadIdx.x] = copysignf(log1pf(255.0f * fabsf(sum)) * 0.18034f, sum);
}

void enqueue(const Channel& c, bool fixed) {
  constexpr size_t bytes = kSamples * sizeof(float);
  if (fixed) {
    design_filter<<<1, kTaps, 0, c.stream>>>(c.taps, c.low, c.high);
  } else {
    design_filter<<<1, kTaps>>>(c.taps, c.low, c.high);  // Culprit.
  }
  check(cudaMemcpyAsync(c.raw, c.recording, bytes, cudaMemcpyHostToDevice, c.stream));
  band_pass<<<kSamples / kBlock, kBlock, 0, c.stream>>>(c.raw, c.taps, c.filtered);
  check(cudaMemcpyAsync(c.result, c.filtered, bytes, cudaMemcpyDeviceToHost, c.stream));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* host = pinned<float>(2 * kChannels * kSamples);
  unsigned state = 1;
  for (int i = 0; i < kChannels * kSamples; ++i) {
    state = state * 1664525u + 1013904223u;
    host[i] = int(state >> 8) / 8388608.0f - 1.0f;
  }
  std::vector<Channel> channels(kChannels);
  for (int i = 0; i < kChannels; ++i) {
    Channel& c = channels[i];
    check(cudaStreamCreate(&c.stream));
    c.recording = host + i * kSamples;
    c.result = host + (kChannels + i) * kSamples;
    c.raw = on_gpu<float>(kSamples);
    c.filtered = on_gpu<float>(kSamples);
    c.taps = on_gpu<float>(kTaps);
    c.low = 0.02f + 0.01f * i;
    c.high = c.low + 0.1f;
  }
  time_steps(40, [&] {
    for (const Channel& c : channels) enqueue(c, fixed);
    check(cudaDeviceSynchronize());
  });
  double loudness = 0;
  for (const Channel& c : channels)
    for (int t = 0; t < kSamples; t += 61) loudness += std::fabs(c.result[t]);
  std::printf("{\"checksum\": %.9g}\n", loudness);
}
