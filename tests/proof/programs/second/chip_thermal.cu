// Solves for the temperature of a processor die with conjugate gradients. Slow: the host reads back the dot
// products in every iteration, only to divide them. Fixed: the kernels divide them on the GPU.
// Cause: sync-bound
#include "examples/planted/planted.cuh"

constexpr int kSide = 1024, kNodes = kSide * kSide;
constexpr int kIterations = 60;
constexpr int kBlocks = 512, kThreads = 512, kStride = kBlocks * kThreads;
constexpr float kHeatSink = 0.004f;

struct Known {
  float value;
  __device__ float get() const { return value; }
};

struct Quotient {
  const float *top, *bottom;
  __device__ float get() const { return *top / *bottom; }
};

__device__ int node(int k) { return k * kStride + blockIdx.x * kThreads + threadIdx.x; }

__device__ void add_block_sum(float value, float* total) {
  __shared__ float warps[kThreads / 32];
  for (int d = 16; d > 0; d /= 2) value += __shfl_down_sync(~0u, value, d);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int w = 1; w < kThreads / 32; ++w) value += warps[w];
  atomicAdd(total, value);
}

__global__ void load_power_map(float* rise, float* r, float* p, float* rr) {
  float sum = 0;
  for (int k = 0; k < kNodes / kStride; ++k) {
    const int i = node(k);
    const float watts = 0.02f + 0.05f * ((i % kSide / 96 * 3 + i / kSide / 80) % 5);
    rise[i] = 0;
    r[i] = p[i] = watts;
    sum += watts * watts;
  }
  add_block_sum(sum, rr);
}

__global__ void conduct(const float* __restrict__ p, float* __restrict__ q, float* pq) {
  float sum = 0;
  for (int k = 0; k < kNodes / kStride; ++k) {
    const int i = node(k), x = i % kSide, y = i / kSide;
    const float across = p[x > 0 ? i - 1 : i] + p[x < kSide - 1 ? i + 1 : i];
    const float along = p[y > 0 ? i - kSide : i] + p[y < kSide - 1 ? i + kSide : i];
    q[i] = (4 + kHeatSink) * p[i] - across - along;
    sum += p[i] * q[i];
  }
  add_block_sum(sum, pq);
}

template <class Scalar>
__global__ void descend(Scalar step, const float* __restrict__ p, const float* __restrict__ q,
                        float* __restrict__ rise, float* __restrict__ r, float* rr) {
  const float alpha = step.get();
  float sum = 0;
  for (int k = 0; k < kNodes / kStride; ++k) {
    const int i = node(k);
    rise[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    sum += r[i] * r[i];
  }
  add_block_sum(sum, rr);
}

template <class Scalar>
__global__ void turn(Scalar weight, const float* __restrict__ r, float* __restrict__ p) {
  const float beta = weight.get();
  for (int k = 0; k < kNodes / kStride; ++k) p[node(k)] = r[node(k)] + beta * p[node(k)];
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float *rise = on_gpu<float>(4 * kNodes), *r = rise + kNodes, *p = r + kNodes, *q = p + kNodes;
  float *rr = on_gpu<float>(2 * kIterations + 1), *pq = rr + kIterations + 1;
  const auto fetch = [](const float* dot) {
    float value;
    check(cudaMemcpy(&value, dot, sizeof value, cudaMemcpyDeviceToHost));  // Culprit.
    return value;
  };

  time_steps(20, [&] {
    check(cudaMemsetAsync(rr, 0, (2 * kIterations + 1) * sizeof(float)));
    load_power_map<<<kBlocks, kThreads>>>(rise, r, p, rr);
    float residual = fixed ? 0 : fetch(rr);
    for (int n = 0; n < kIterations; ++n) {
      conduct<<<kBlocks, kThreads>>>(p, q, pq + n);
      if (fixed) {
        descend<<<kBlocks, kThreads>>>(Quotient{rr + n, pq + n}, p, q, rise, r, rr + n + 1);
        turn<<<kBlocks, kThreads>>>(Quotient{rr + n + 1, rr + n}, r, p);
      } else {
        const float alpha = residual / fetch(pq + n);  // Culprit.
        descend<<<kBlocks, kThreads>>>(Known{alpha}, p, q, rise, r, rr + n + 1);
        const float next = fetch(rr + n + 1);  // Culprit.
        turn<<<kBlocks, kThreads>>>(Known{next / residual}, r, p);
        residual = next;
      }
    }
  });
  std::printf("{\"checksum\": %.9g}\n", read_from_gpu(rise + kNodes / 2 + kSide / 2));
}
