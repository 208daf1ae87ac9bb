// c = a * b, in tiles of BLOCK_Y * WORK_Y rows by BLOCK_X * WORK_X columns.
#include <cstdint>

#ifndef BLOCK_X
#define BLOCK_X 16
#endif
#ifndef BLOCK_Y
#define BLOCK_Y 16
#endif
#ifndef WORK_X
#define WORK_X 1
#endif
#ifndef WORK_Y
#define WORK_Y 1
#endif
#ifndef DEPTH
#define DEPTH 16
#endif

template <class T>
struct View {
  T* data;
  std::int32_t rows, columns;

  __device__ bool has(int row, int column) const { return row < rows && column < columns; }
  __device__ T& operator()(int row, int column) const { return data[std::size_t(row) * columns + column]; }
};

template <int Rows, int Columns>
__device__ void load_tile(float (&tile)[Rows][Columns], View<const float> from, int top, int left) {
  for (int i = threadIdx.y * BLOCK_X + threadIdx.x; i < Rows * Columns; i += BLOCK_X * BLOCK_Y) {
    const int row = top + i / Columns;
    const int column = left + i % Columns;
    tile[i / Columns][i % Columns] = from.has(row, column) ? from(row, column) : 0;
  }
}

__global__ void __launch_bounds__(BLOCK_X* BLOCK_Y)
    matmul(View<float> c, View<const float> a, View<const float> b) {
  __shared__ float a_tile[BLOCK_Y * WORK_Y][DEPTH];
  __shared__ float b_tile[DEPTH][BLOCK_X * WORK_X];
  const int top = blockIdx.y * BLOCK_Y * WORK_Y;
  const int left = blockIdx.x * BLOCK_X * WORK_X;
  float sums[WORK_Y][WORK_X] = {};
  for (int first = 0; first < a.columns; first += DEPTH) {
    load_tile(a_tile, a, top, first);
    load_tile(b_tile, b, first, left);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      for (int y = 0; y < WORK_Y; ++y) {
        for (int x = 0; x < WORK_X; ++x)
          sums[y][x] += a_tile[threadIdx.y + y * BLOCK_Y][k] * b_tile[k][threadIdx.x + x * BLOCK_X];
      }
    }
    __syncthreads();
  }
  for (int y = 0; y < WORK_Y; ++y) {
    for (int x = 0; x < WORK_X; ++x) {
      const int row = top + threadIdx.y + y * BLOCK_Y;
      const int column = left + threadIdx.x + x * BLOCK_X;
      if (c.has(row, column)) c(row, column) = sums[y][x];
    }
  }
}
