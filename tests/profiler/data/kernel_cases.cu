// The kernels whose counters kernel_counters.json holds, beside those of examples/planted: a second case of
// each cause, and healthy ones. Their results are not checked. Link with -lcublas.
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <cub/device/device_reduce.cuh>

#include "../../../examples/planted/planted.cuh"

constexpr int kSide = 8192;
constexpr int kCount = kSide * kSide;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void fill_with_noise(unsigned* out) {
  unsigned x = thread_index() * 2654435761U;
  x = (x ^ x >> 15) * 2246822519U;
  out[thread_index()] = (x ^ x >> 13) >> 6;
}

__global__ void row_per_thread(const float* in, float* out, int width) {
  float sum = 0;
  for (int x = 0; x < width; ++x) sum += in[thread_index() * width + x];
  out[thread_index()] = sum;
}

template <int Fields>
__global__ void one_field_of_struct(const float* in, float* out) {
  out[thread_index()] = 2 * in[thread_index() * Fields];
}

__global__ void naive_transpose(const float* in, float* out) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  out[thread_index() * kSide + y] = in[y * kSide + thread_index()];
}

__global__ void random_gather(const unsigned* places, const float* in, float* out) {
  out[thread_index()] = in[places[thread_index()]];
}

template <class T>
__global__ void plain_copy(const T* in, T* out) {
  out[thread_index()] = in[thread_index()];
}

__global__ void shifted_copy(const float* in, float* out) { out[thread_index()] = in[thread_index() + 1]; }

__global__ void broadcast_weights(const float* in, const float* weights, float* out) {
  float sum = 0;
  const float x = in[thread_index()];
  for (int i = 0; i < 32; ++i) sum = sum * x + weights[i];
  out[thread_index()] = sum;
}

template <bool Strided>
__global__ void tree_sum(const double* in, double* out) {
  __shared__ double part[256];
  part[threadIdx.x] = in[thread_index()];
  for (int gap = 1; gap < 256; gap *= 2) {
    __syncthreads();
    const int at = 2 * gap * threadIdx.x;
    if (Strided && at < 256) part[at] += part[at + gap];
    if (!Strided && threadIdx.x < 128 / gap) part[threadIdx.x] += part[threadIdx.x + 128 / gap];
  }
  if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

template <int Width>
__global__ void shared_row_per_thread(float* out, int rounds) {
  __shared__ float rows[128][Width];
  for (int i = 0; i < 16; ++i) rows[threadIdx.x][i] = i;
  for (int round = 0; round < rounds; ++round)
    rows[threadIdx.x][round % 16] += rows[threadIdx.x][round * 7 % 16];
  out[thread_index()] = rows[threadIdx.x][0];
}

template <class Literal>
__global__ void literals(float* values) {
  float x = values[thread_index()];
  for (int round = 0; round < 128; ++round) x = x * Literal(0.99) + Literal(0.1);
  values[thread_index()] = x;
}

__global__ void local_histogram(const unsigned* in, unsigned* out, int samples) {
  unsigned bins[64] = {};
  for (int i = 0; i < samples; ++i) ++bins[in[i * gridDim.x * blockDim.x + thread_index()] % 64];
  out[thread_index()] = bins[in[thread_index()] % 64];
}

__global__ void sine(float* values) { values[thread_index()] = sinf(values[thread_index()]); }

__global__ void copy_in_tiny_blocks(const float* in, float* out) {
  for (int i = thread_index(); i < kCount; i += gridDim.x * blockDim.x) out[i] = in[i];
}

__global__ void many_registers(const float* in, float* out, int rounds) {
  float sums[160];
#pragma unroll
  for (int i = 0; i < 160; ++i) sums[i] = i;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
    const float x = in[round * gridDim.x * blockDim.x + thread_index()];
    if (x < 0) {
#pragma unroll
      for (int i = 0; i < 160; ++i) sums[i] = sums[i] * x + sums[(i + 1) % 160];
    }
    sums[0] += x;
  }
  out[thread_index()] = sums[0];
}

__global__ void copy_with_few_blocks(const float* in, float* out) {
  for (int i = thread_index(); i < kCount / 8; i += gridDim.x * blockDim.x) out[i] = in[i];
}

template <int Case>
__global__ void chain(float* values, int rounds) {
  float x = values[thread_index()];
  for (int round = 0; round < rounds; ++round) x = __sinf(x) * x + 1;
  values[thread_index()] = x;
}

__global__ void uneven_loops(const unsigned* in, float* out) {
  const int rounds = in[thread_index()] % 16 == 0 ? 1024 : 16;
  float x = 0;
  for (int round = 0; round < rounds; ++round) x = x * x + 0.1F;
  out[thread_index()] = x;
}

__global__ void chase_pointers(const unsigned* next, unsigned* out) {
  unsigned at = thread_index() / 32;
  for (int hop = 0; hop < 256; ++hop) at = next[at];
  out[thread_index()] = at;
}

__constant__ float constant_weights[8192];

template <int Weights>
__global__ void constant_polynomial(float* values, int rounds) {
  const float x = values[thread_index()];
  float sum = 0;
  const int first = blockIdx.x * 1543 + threadIdx.x / 32 * 977;
  for (int i = 0; i < rounds; ++i) sum = sum * x + constant_weights[(first + i * 67) % Weights];
  values[thread_index()] = sum;
}

template <int Weights>
__global__ void constant_filter(float* values, int rounds) {
  const float x = values[thread_index()];
  float sum = 0;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < 512; ++i) sum = sum * x + constant_weights[i * (Weights / 512)];
  }
  values[thread_index()] = sum;
}

__global__ void constant_by_thread(float* values) {
  float sum = 0;
  for (int i = 0; i < 16; ++i) sum += constant_weights[threadIdx.x % 8 * 16 + i];
  values[thread_index()] *= sum;
}

__global__ void naive_product(const float* a, const float* b, float* c, int n) {
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + thread_index()];
  c[y * n + thread_index()] = sum;
}

template <class T>
T* as(void* memory) {
  return static_cast<T*>(memory);
}

template <class Step>
void run(const Step& step) {
  time_steps(3, step);
}

void run_memory_cases(float* a, float* b, const unsigned* noise) {
  run([&] { row_per_thread<<<kCount / 256 / 256, 256>>>(a, b, 256); });
  run([&] { one_field_of_struct<8><<<kCount / 8 / 256, 256>>>(a, b); });
  run([&] { one_field_of_struct<2><<<kCount / 2 / 256, 256>>>(a, b); });
  run([&] { naive_transpose<<<dim3{kSide / 32, kSide / 8}, dim3{32, 8}>>>(a, b); });
  run([&] { random_gather<<<kCount / 8 / 256, 256>>>(noise, a, b); });
  run([&] { plain_copy<<<kCount / 256, 256>>>(as<char>(a), as<char>(b)); });
  run([&] { plain_copy<<<kCount / 256, 256>>>(a, b); });
  run([&] { plain_copy<<<kCount / 2 / 256, 256>>>(as<double>(a), as<double>(b)); });
  run([&] { plain_copy<<<kCount / 4 / 256, 256>>>(as<float4>(a), as<float4>(b)); });
  run([&] { shifted_copy<<<kCount / 256 - 1, 256>>>(a, b); });
  run([&] { broadcast_weights<<<kCount / 256, 256>>>(a, a, b); });
  run([&] { tree_sum<true><<<kCount / 2 / 256, 256>>>(as<double>(a), as<double>(b)); });
  run([&] { tree_sum<false><<<kCount / 2 / 256, 256>>>(as<double>(a), as<double>(b)); });
  run([&] { shared_row_per_thread<16><<<8192, 128>>>(b, 256); });
  run([&] { shared_row_per_thread<17><<<8192, 128>>>(b, 256); });
  run([&] { local_histogram<<<4096, 256>>>(noise, as<unsigned>(b), 64); });
  run([&] { chase_pointers<<<1056, 256>>>(noise, as<unsigned>(b)); });
  run([&] { naive_product<<<dim3{32, 128}, dim3{32, 8}>>>(a, a, b, 1024); });
}

void run_shape_and_arithmetic_cases(float* a, float* b, const unsigned* noise) {
  run([&] { copy_in_tiny_blocks<<<16384, 32>>>(a, b); });
  run([&] { many_registers<<<2048, 256>>>(a, b, 128); });
  run([&] { copy_with_few_blocks<<<132, 64>>>(a, b); });
  run([&] { chain<0><<<1, 1024>>>(b, 4096); });
  run([&] { chain<1><<<140, 1024>>>(b, 4096); });
  run([&] { chain<2><<<8448, 256>>>(b, 512); });
  run([&] { chain<3><<<8448, 8>>>(b, 4096); });
  run([&] { literals<double><<<16384, 256>>>(b); });
  run([&] { literals<float><<<131072, 256>>>(b); });
  run([&] { sine<<<kCount / 256, 256>>>(b); });
  run([&] { uneven_loops<<<16384, 256>>>(noise, b); });
  run([&] { constant_polynomial<8192><<<4096, 256>>>(b, 256); });
  run([&] { constant_polynomial<256><<<4096, 256>>>(b, 256); });
  run([&] { constant_filter<8192><<<4096, 256>>>(b, 4); });
  run([&] { constant_filter<512><<<4096, 256>>>(b, 4); });
  run([&] { constant_by_thread<<<kCount / 4 / 256, 256>>>(b); });
}

void run_libraries(float* a, float* b) {
  cublasHandle_t blas = nullptr;
  require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cuBLAS starts");
  const float one = 1;
  const float zero = 0;
  const double one_double = 1;
  const double zero_double = 0;
  for (const int n : {4096, 1024}) {
    run([&] { cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero, b, n); });
    run([&] {
      cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, CUDA_R_16F, n, a, CUDA_R_16F, n, &zero,
                   b, CUDA_R_16F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    });
  }
  run([&] {
    cublasDgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2048, 2048, 2048, &one_double, as<double>(a), 2048,
                as<double>(a), 2048, &zero_double, as<double>(b), 2048);
  });
  run([&] { cublasSgemv(blas, CUBLAS_OP_N, kSide, kSide, &one, a, kSide, a, 1, &zero, b, 1); });
  std::size_t scratch_bytes = kCount;
  run([&] { check(cub::DeviceReduce::Sum(b + 1024, scratch_bytes, a, b, kCount)); });
}

int main() {
  float* a = on_gpu<float>(kCount);
  float* b = on_gpu<float>(kCount);
  unsigned* noise = on_gpu<unsigned>(kCount);
  fill_with_noise<<<kCount / 256, 256>>>(noise);
  run_memory_cases(a, b, noise);
  run_shape_and_arithmetic_cases(a, b, noise);
  run_libraries(a, b);
  // A 1080p frame, which stays in L2.
  run([&] { literals<float><<<8100, 256>>>(b); });
  run([&] { plain_copy<<<8100, 256>>>(a, b); });
  run([&] { plain_copy<<<2025, 256>>>(as<float4>(a), as<float4>(b)); });
}
