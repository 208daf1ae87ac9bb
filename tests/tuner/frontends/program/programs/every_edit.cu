// every_edit WIDTH HEIGHT runs kernels of the kinds that a patch must keep right, and downloads their
// results.
#include <cstdlib>
#include <vector>

constexpr int kTile = 128;

__global__ void bumps_pointers(int* out, const int* in, int n);

__device__ int neighbours(const int* in, int x, int y, int width, int height) {
  int sum = 0;
  for (int row = max(y - 2, 0); row < min(y + 3, height); ++row) sum += in[row * width + x];
  return sum;
}

template <int Weight>
__global__ void stencil(int* out, const int* in, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  out[y * width + x] += Weight * neighbours(in, x, y, width, height);
}

__global__ void strides(int* out, const int* in, long n) {
  for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] += in[i];
}

// Every thread of its grid writes, so one thread more or less shows.
__global__ void unchecked(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

__global__ void __launch_bounds__(kTile) reverses(int* out, const int* in, int n) {
  __shared__ int tile[kTile];
  const int i = blockIdx.x * kTile + threadIdx.x;
  tile[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  if (i < n) out[i] += tile[kTile - 1 - threadIdx.x] + gridDim.x;
}

int main(int /*argc*/, char** argv) {
  const int width = std::atoi(argv[1]);
  const int height = std::atoi(argv[2]);
  const int n = width * height;
  std::vector<int> data(n + 1024);
  for (int i = 0; i < n; ++i) data[i] = i % 1009;
  const size_t bytes = data.size() * sizeof(int);
  int* in = nullptr;
  int* out = nullptr;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, data.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, bytes);
  const dim3 block(16, 16);
  if (n > 0)
    stencil<3><<<dim3((width + 15) / 16, (height + 15) / 16), block>>>(out, in, width, height);
  else
    return 1;
  for (int round = 0; round < 2; ++round) strides<<<1024, 64>>>(out, in, n);
  unchecked<<<n / 64, 64>>>(out);
  reverses<<<(n + kTile - 1) / kTile, kTile>>>(out, in, n);
  bumps_pointers<<<(n + 255) / 256, 256>>>(out, in, n);
  return cudaMemcpy(data.data(), out, bytes, cudaMemcpyDeviceToHost);
}

__global__ void bumps_pointers(int* out, const int* in, int n) {
  out += blockIdx.x * blockDim.x;
  in += blockIdx.x * blockDim.x;
  n -= blockIdx.x * blockDim.x;
  if (static_cast<int>(threadIdx.x) < n) out[threadIdx.x] ^= in[threadIdx.x];
}
