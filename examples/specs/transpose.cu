// Transposes through a tile in shared memory, so that reads and writes both run along rows.
template <class T, int TILE, int ROWS, int PAD>
__global__ void transpose(T* __restrict__ out, const T* __restrict__ in, int width, int height) {
  __shared__ T tile[TILE][TILE + PAD];
  const int left = blockIdx.x * TILE;
  const int top = blockIdx.y * TILE;
  const int x = threadIdx.x;
#pragma unroll
  for (int y = threadIdx.y; y < TILE; y += ROWS) {
    if (left + x < width && top + y < height) tile[y][x] = in[size_t(top + y) * width + left + x];
  }
  __syncthreads();
#pragma unroll
  for (int y = threadIdx.y; y < TILE; y += ROWS) {
    if (top + x < height && left + y < width) out[size_t(left + y) * height + top + x] = tile[x][y];
  }
}

// Too simple to be wrong.
template <class T>
__global__ void plain_transpose(T* out, const T* in, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[size_t(x) * height + y] = in[size_t(y) * width + x];
}
