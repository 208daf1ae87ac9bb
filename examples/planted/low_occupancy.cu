// Reverses each run of 128 values through shared memory. Slow: every block reserves 48 KB, enough for the
// longest run that the kernel allows, so few fit on a multiprocessor. Fixed: it reserves what it uses.
#include "planted.cuh"

constexpr int kCount = 1 << 25;
constexpr int kRun = 128;

__global__ void reverse_runs(const double* in, double* out) {
  extern __shared__ double run[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  run[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = run[blockDim.x - 1 - threadIdx.x];
}

int main(int argc, char** argv) {
  const int shared_bytes = wants_fixed(argc, argv) ? kRun * sizeof(double) : 48 * 1024;
  double* in = on_gpu<double>(kCount);
  double* out = on_gpu<double>(kCount);
  const double mark = 7;
  check(cudaMemcpy(in + kCount - kRun, &mark, sizeof mark, cudaMemcpyHostToDevice));
  time_steps(10, [&] { reverse_runs<<<kCount / kRun, kRun, shared_bytes>>>(in, out); });
  require(read_from_gpu(out + kCount - 1) == mark, "the end of the last run");
}
