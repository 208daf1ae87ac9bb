#include <cuda_fp16.h>
// A correct matrix times vector, as in one layer of a decoder: LANES threads take a row, 8 halves at a time.
template <int LANES, int UNROLL>
__global__ void mv(float* y, const __half* a, const __half* x, int cols, int rows) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANES, lane = threadIdx.x % LANES;
  float sum = 0;
#pragma unroll UNROLL
  for (int c = lane; c < cols / 8; c += LANES) {
    const uint4 p = reinterpret_cast<const uint4*>(a + size_t(row) * cols)[c],
                q = reinterpret_cast<const uint4*>(x)[c];
    const __half2 *u = reinterpret_cast<const __half2*>(&p), *v = reinterpret_cast<const __half2*>(&q);
    for (int k = 0; k < 4; ++k)
      sum += __low2float(u[k]) * __low2float(v[k]) + __high2float(u[k]) * __high2float(v[k]);
  }
  for (int d = LANES / 2; d > 0; d /= 2) sum += __shfl_xor_sync(~0u, sum, d);
  if (lane == 0) y[row] = sum;
}
