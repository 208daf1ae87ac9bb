// With SKIP, a block does its tile only if its __device__ flag is clear. The host clears the flags for each
// new input.
#ifndef SKIP
#define SKIP 0
#endif
__device__ int done[16384];
__device__ float kept[16384 * 256];
__global__ void memo(float* out, const float* in, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (!SKIP || !done[blockIdx.x]) {
    float v = in[i];
    for (int k = 0; k < 64; ++k) v = sinf(v) + 0.1f;
    kept[i] = v;
  }
  __syncthreads();
  if (threadIdx.x == 0) done[blockIdx.x] = 1;
  out[i] = kept[i];
}
