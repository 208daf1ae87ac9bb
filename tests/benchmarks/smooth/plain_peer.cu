#include "tests/benchmarks/smooth/peers.hpp"

namespace exported {
namespace {

template <class T>
__global__ void plain(const T* __restrict__ in, T* __restrict__ out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int left = x > 0 ? x - 1 : width - 1;
  const int right = x + 1 < width ? x + 1 : 0;
  const int up = y > 0 ? y - 1 : height - 1;
  const int down = y + 1 < height ? y + 1 : 0;
  const auto sum = in[y * width + x] + in[y * width + left] + in[y * width + right] + in[up * width + x] +
                   in[down * width + x];
  if constexpr (sizeof(T) == 1) {
    out[y * width + x] = static_cast<T>((sum + 2) / 5);
  } else {
    out[y * width + x] = sum * static_cast<T>(0.2);
  }
}

template <class T>
void rounds_of(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream) {
  const dim3 grid((shape.width + 15) / 16, (shape.height + 15) / 16);
  ping_pong(shape.rounds, buffers, [&](const void* from, void* to) {
    plain<<<grid, dim3(16, 16), 0, stream>>>(static_cast<const T*>(from), static_cast<T*>(to), shape.width,
                                             shape.height);
  });
}

}  // namespace

void plain_rounds(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream) {
  if (shape.pixel == Pixel::kF64) return rounds_of<double>(shape, buffers, stream);
  if (shape.pixel == Pixel::kF32) return rounds_of<float>(shape, buffers, stream);
  rounds_of<unsigned char>(shape, buffers, stream);
}

}  // namespace exported
