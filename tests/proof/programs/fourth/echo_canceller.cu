// This program removes line echo from many telephone calls with one adaptive filter for each call.
// Slow: The launch bounds leave 32 registers for a thread, so the filter spills to local memory.
// Fixed: The launch bounds allow enough registers for the filter.
// Cause: register-spill
#include "examples/planted/planted.cuh"

constexpr int kCalls = 131072;
constexpr int kSamples = 256;
constexpr int kTaps = 32;
constexpr int kThreads = 256;

__device__ float speech(int call, int sample) {
  if (sample < 0) return 0;
  unsigned bits = (unsigned(call) * kSamples + sample) * 2654435761u;
  bits = (bits ^ bits >> 16) * 2246822519u;
  return ((bits ^ bits >> 13) & 0xffff) / 32768.0f - 1.0f;
}

__global__ void place_calls(float* far_end, float* near_end) {
  const int call = blockIdx.x * blockDim.x + threadIdx.x, sample = blockIdx.y;
  far_end[sample * kCalls + call] = speech(call, sample);
  near_end[sample * kCalls + call] =
      0.5f * speech(call, sample - 3 - call % 20) + 0.05f * speech(call + kCalls, sample);
}

template <int kBlocksPerSm>
__global__ void __launch_bounds__(kThreads, kBlocksPerSm)  // Culprit.
    cancel(const float* __restrict__ far_end, const float* __restrict__ near_end, float* __restrict__ clean) {
  const int call = blockIdx.x * kThreads + threadIdx.x;
  float weights[kTaps] = {}, history[kTaps] = {};  // Culprit.
  for (int start = 0; start < kSamples; start += kTaps) {
#pragma unroll
    for (int now = 0; now < kTaps; ++now) {
      const int at = (start + now) * kCalls + call;
      history[now] = far_end[at];
      float error = near_end[at];
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) {
        error -= weights[tap] * history[(now + kTaps - tap) % kTaps];  // Culprit.
      }
      const float gain = 0.04f * error;
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) {
        weights[tap] += gain * history[(now + kTaps - tap) % kTaps];  // Culprit.
      }
      clean[at] = error;
    }
  }
}

// The filters have settled by the last quarter of the frame, so only that part is measured.
__global__ void residual_level(const float* clean, float* level) {
  const int call = blockIdx.x * blockDim.x + threadIdx.x;
  float energy = 0;
#pragma unroll 16
  for (int sample = kSamples * 3 / 4; sample < kSamples; ++sample) {
    const float value = clean[sample * kCalls + call];
    energy += value * value;
  }
  level[call] = sqrtf(energy / (kSamples / 4));
}

int main(int argc, char** argv) {
  const auto filter = wants_fixed(argc, argv) ? cancel<2> : cancel<8>;
  float* far_end = on_gpu<float>(kCalls * kSamples);
  float* near_end = on_gpu<float>(kCalls * kSamples);
  float* clean = on_gpu<float>(kCalls * kSamples);
  float* level = on_gpu<float>(kCalls);
  place_calls<<<dim3(kCalls / 256, kSamples), 256>>>(far_end, near_end);

  time_steps(40, [&] {
    filter<<<kCalls / kThreads, kThreads>>>(far_end, near_end, clean);
    residual_level<<<kCalls / 256, 256>>>(clean, level);
  });

  std::vector<float> levels(kCalls);
  check(cudaMemcpy(levels.data(), level, kCalls * sizeof(float), cudaMemcpyDeviceToHost));
  double total = 0;
  for (const float value : levels) total += value;
  std::printf("{\"checksum\": %.4f}\n", total);
}
