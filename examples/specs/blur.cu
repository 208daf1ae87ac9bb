// A box blur in two launches: along the rows, and then down the columns.
namespace blur {

constexpr int kRadius = 2;

__global__ void along_rows(float* out, const float* in, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int step = -kRadius; step <= kRadius; ++step)
    sum += in[size_t(y) * width + min(max(x + step, 0), width - 1)];
  out[size_t(y) * width + x] = sum / (2 * kRadius + 1);
}

// A thread keeps its Rows and their neighbours in registers.
template <int Rows>
__global__ void down_columns(float* out, const float* in, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int top = blockIdx.y * Rows;
  if (x >= width) return;
  float column[Rows + 2 * kRadius];
  for (int i = 0; i < Rows + 2 * kRadius; ++i)
    column[i] = in[size_t(min(max(top + i - kRadius, 0), height - 1)) * width + x];
  for (int i = 0; i < Rows; ++i) {
    float sum = 0;
    for (int step = 0; step <= 2 * kRadius; ++step) sum += column[i + step];
    if (top + i < height) out[size_t(top + i) * width + x] = sum / (2 * kRadius + 1);
  }
}

}  // namespace blur
