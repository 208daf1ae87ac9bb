// Turns frames of speech features into one voice print per utterance with three dense layers and pooling.
// Slow: cuBLAS computes the products in plain f32, without tensor cores. Fixed: the handle allows TF32.
// Cause: no-tensor-cores
#include <cublas_v2.h>

#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kUtterances = 128;
constexpr int kFramesEach = 96;
constexpr int kFrames = kUtterances * kFramesEach;
constexpr int kFeatures = 512;
constexpr int kChannels = 1024;

void check(cublasStatus_t status) { require(status == CUBLAS_STATUS_SUCCESS, "a cuBLAS call failed"); }

__global__ void randomise(float* values, unsigned seed, float scale) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned h = (i + seed * 0x9e3779b9u) * 0x85ebca6bu;
  h = (h ^ (h >> 15)) * 0xc2b2ae35u;
  values[i] = scale * (((h ^ (h >> 16)) & 0xffff) / 32768.0f - 1.0f);
}

float* random_array(int count, unsigned seed, float scale) {
  float* values = on_gpu<float>(count);
  randomise<<<count / 256, 256>>>(values, seed, scale);
  return values;
}

__global__ void bias_relu(float4* frames, const float4* bias) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 x = frames[i], b = bias[threadIdx.x];
  frames[i] = {fmaxf(x.x + b.x, 0), fmaxf(x.y + b.y, 0), fmaxf(x.z + b.z, 0), fmaxf(x.w + b.w, 0)};
}

__global__ void pool_frames(const float* frames, float* prints) {
  const int channel = blockIdx.x * blockDim.x + threadIdx.x, utterance = blockIdx.y;
  float sum = 0;
#pragma unroll 8
  for (int t = 0; t < kFramesEach; ++t) sum += frames[(utterance * kFramesEach + t) * kChannels + channel];
  prints[utterance * kChannels + channel] = sum / kFramesEach;
}

struct Dense {
  int inputs;
  float *w, *bias, *y;

  Dense(int inputs, unsigned seed)
      : inputs(inputs),
        w(random_array(inputs * kChannels, seed, std::sqrt(6.0f / inputs))),
        bias(random_array(kChannels, seed + 100, 0.1f)),
        y(on_gpu<float>(kFrames * kChannels)) {}

  const float* forward(cublasHandle_t blas, const float* x) const {
    const float one = 1, zero = 0;
    const int m = kChannels, n = kFrames, k = inputs;
    check(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, w, k, x, k, &zero, y, m));  // Culprit.
    bias_relu<<<kFrames, kChannels / 4>>>(reinterpret_cast<float4*>(y), reinterpret_cast<float4*>(bias));
    return y;
  }
};

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  cublasHandle_t blas;
  check(cublasCreate(&blas));
  if (fixed) check(cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH));
  const float* features = random_array(kFrames * kFeatures, 1, 1.0f);
  const Dense layers[] = {{kFeatures, 2}, {kChannels, 3}, {kChannels, 4}};
  float* prints = on_gpu<float>(kUtterances * kChannels);

  time_steps(30, [&] {
    const float* frames = features;
    for (const Dense& layer : layers) frames = layer.forward(blas, frames);
    pool_frames<<<dim3(kChannels / 256, kUtterances), 256>>>(frames, prints);
  });

  std::vector<float> result(kUtterances * kChannels);
  check(cudaMemcpy(result.data(), prints, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double checksum = 0;
  for (float value : result) checksum += value;
  std::printf("{\"checksum\": %.9g}\n", checksum);
  check(cublasDestroy(blas));
}
