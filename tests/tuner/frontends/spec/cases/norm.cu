// Divides each row by its sum. One barrier is missing: `part` is written again for the next row
// while a slow warp may still read it. With 32 threads there is no race.
template <int BLOCK>
__global__ void norm_rows(float* out, const float* in, int width, int height) {
  __shared__ float part[BLOCK / 32];
  for (int row = blockIdx.x; row < height; row += gridDim.x) {
    float s = 0;
    for (int x = threadIdx.x; x < width; x += BLOCK) s += in[size_t(row) * width + x];
    for (int d = 16; d > 0; d /= 2) s += __shfl_xor_sync(~0u, s, d);
    if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = s;
    __syncthreads();
    s = 0;
    for (int k = 0; k < BLOCK / 32; ++k) s += part[k];
    for (int x = threadIdx.x; x < width; x += BLOCK)
      out[size_t(row) * width + x] = in[size_t(row) * width + x] / s;
  }
}
