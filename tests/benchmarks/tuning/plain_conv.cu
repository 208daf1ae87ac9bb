// The right answer for tunable_conv.cu.
constexpr int kSide = 4096;
constexpr int kTaps = 15;
constexpr int kPitch = kSide + kTaps - 1;

__constant__ float taps[kTaps * kTaps];

__global__ void plain_conv(float* out, const float* in) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
#pragma unroll 1
  for (int tap = 0; tap < kTaps * kTaps; ++tap)
    sum += in[(y + tap / kTaps) * kPitch + x + tap % kTaps] * taps[tap];
  out[y * kSide + x] = sum;
}
