// Transposes a matrix through tiles in shared memory. Slow: a tile is 32 words wide, so a column lies in one
// bank. Fixed: one word of padding.
#include "planted.cuh"

constexpr int kSide = 8192;
constexpr int kTile = 32;
constexpr int kRows = 8;

template <int Padding>
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + Padding];
  const int left = blockIdx.x * kTile;
  const int top = blockIdx.y * kTile;
  for (int row = 0; row < kTile; row += kRows) {
    tile[row + threadIdx.y][threadIdx.x] = in[(top + row + threadIdx.y) * kSide + left + threadIdx.x];
  }
  __syncthreads();
  for (int row = 0; row < kTile; row += kRows) {
    out[(left + row + threadIdx.y) * kSide + top + threadIdx.x] = tile[threadIdx.x][row + threadIdx.y];
  }
}

int main(int argc, char** argv) {
  const auto kernel = wants_fixed(argc, argv) ? transpose<1> : transpose<0>;
  float* in = on_gpu<float>(kSide * kSide);
  float* out = on_gpu<float>(kSide * kSide);
  const float mark = 7;
  check(cudaMemcpy(in + 3 * kSide + 100, &mark, sizeof mark, cudaMemcpyHostToDevice));
  time_steps(10, [&] { kernel<<<dim3{kSide / kTile, kSide / kTile}, dim3{kTile, kRows}>>>(in, out); });
  require(read_from_gpu(out + 100 * kSide + 3) == mark, "the marked element");
}
