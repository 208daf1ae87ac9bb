// Adds one to every element of a row-major matrix. Slow: neighbouring threads take neighbouring rows. Fixed:
// they take neighbouring columns.
#include "planted.cuh"

constexpr int kSide = 8192;
constexpr int kSteps = 10;

__global__ void brighten(float* matrix, int x_stride, int y_stride) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  matrix[x * x_stride + y * y_stride] += 1;
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  float* matrix = on_gpu<float>(kSide * kSide);
  const dim3 block{32, 8};
  const dim3 grid{kSide / block.x, kSide / block.y};
  time_steps(kSteps, [&] { brighten<<<grid, block>>>(matrix, fixed ? 1 : kSide, fixed ? kSide : 1); });
  require(read_from_gpu(matrix + kSide * kSide - 2) == kSteps + 1, "one for each step and the warm-up");
}
