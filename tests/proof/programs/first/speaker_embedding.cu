// Runs a batch of speech frames through a three-layer network and normalises the embeddings.
// Slow: cuBLAS multiplies in plain f32, without tensor cores. Fixed: TF32 is allowed, so the checksums agree
// only to 1e-2.
// Cause: no-tensor-cores
#include <cublas_v2.h>

#include <cmath>

#include "examples/planted/planted.cuh"

constexpr int kBatch = 4096, kWidths[] = {1024, 2048, 2048, 512};

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  std::fprintf(stderr, "cuBLAS failed: %d\n", int(status));
  std::exit(1);
}

__global__ void fill_uniform(float* values, unsigned seed, float bound) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = i + seed * 0x9e3779b9u;
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  values[i] = bound * ((x >> 8) / 8388608.0f - 1.0f);
}

float* random_tensor(int count, float bound) {
  static unsigned seed = 0;
  float* values = on_gpu<float>(count);
  fill_uniform<<<count / 256, 256>>>(values, ++seed, bound);
  return values;
}

__global__ void bias_relu(float4* activations, const float4* bias, int quads) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 a = activations[i], b = bias[i % quads];
  activations[i] = {fmaxf(a.x + b.x, 0), fmaxf(a.y + b.y, 0), fmaxf(a.z + b.z, 0), fmaxf(a.w + b.w, 0)};
}

// A warp scales one embedding to unit length.
template <int kWidth>
__global__ void unit_length(float* embeddings) {
  float* row = embeddings + (blockIdx.x * blockDim.y + threadIdx.y) * kWidth + threadIdx.x;
  float values[kWidth / 32], squares = 1e-12f;
  for (int k = 0; k < kWidth / 32; ++k) values[k] = row[32 * k], squares += values[k] * values[k];
  for (int mask = 16; mask > 0; mask /= 2) squares += __shfl_xor_sync(~0u, squares, mask);
  for (int k = 0; k < kWidth / 32; ++k) row[32 * k] = values[k] * rsqrtf(squares);
}

struct Dense {
  int in, out;
  float *weights, *bias, *y;

  Dense(int in, int out) : in(in), out(out) {
    weights = random_tensor(in * out, std::sqrt(6.0f / in));
    bias = random_tensor(out, 0.1f);
    y = on_gpu<float>(kBatch * out);
  }

  const float* forward(cublasHandle_t blas, const float* x, bool activate) const {
    const float one = 1.0f, zero = 0.0f;
    const auto t = CUBLAS_OP_T, n = CUBLAS_OP_N;
    check(cublasSgemm(blas, t, n, out, kBatch, in, &one, weights, in, x, in, &zero, y, out));  // Culprit.
    if (activate)
      bias_relu<<<kBatch * out / 4 / 256, 256>>>(reinterpret_cast<float4*>(y),
                                                 reinterpret_cast<const float4*>(bias), out / 4);
    return y;
  }
};

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  cublasHandle_t blas;
  check(cublasCreate(&blas));
  if (fixed) check(cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH));
  const float* frames = random_tensor(kBatch * kWidths[0], 1.0f);
  std::vector<Dense> layers;
  for (int l = 0; l < 3; ++l) layers.emplace_back(kWidths[l], kWidths[l + 1]);
  time_steps(40, [&] {
    const float* x = frames;
    for (int l = 0; l < 3; ++l) x = layers[l].forward(blas, x, l < 2);
    unit_length<kWidths[3]><<<kBatch / 8, dim3(32, 8)>>>(layers[2].y);
  });
  std::vector<float> embeddings(256 * kWidths[3]);
  check(
      cudaMemcpy(embeddings.data(), layers[2].y, embeddings.size() * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (size_t i = 0; i < embeddings.size(); ++i) sum += std::fmax(embeddings[i], 0.0f) * (1 + i % 8);
  std::printf("{\"checksum\": %.9g}\n", sum);
}
