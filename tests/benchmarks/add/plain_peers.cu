#include "tests/benchmarks/add/plain_peers.hpp"

namespace exported {
namespace {

constexpr unsigned kBlock = 256;

__host__ __device__ float sum_of(float a, float b) { return a + b; }
__host__ __device__ unsigned char sum_of(unsigned char a, unsigned char b) {
  const unsigned char room = 255 - a;
  return a + (b < room ? b : room);
}

template <class T>
__global__ void plain(const T* a, const T* b, T* c, unsigned count) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) c[i] = sum_of(a[i], b[i]);
}

/// At -O2 the compiler would not vectorise this loop, which would overstate the GPU's speedup.
template <class T>
[[gnu::optimize("O3")]] void loop(const T* a, const T* b, T* c, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) c[i] = sum_of(a[i], b[i]);
}

template <class Call>
void with_types(Pixel pixel, Inputs in, void* out, const Call& call) {
  const auto as = [&](auto* c) {
    using T = std::remove_pointer_t<decltype(c)>;
    call(static_cast<const T*>(in.first), static_cast<const T*>(in.second), c);
  };
  if (pixel == Pixel::kU8) return as(static_cast<unsigned char*>(out));
  as(static_cast<float*>(out));
}

}  // namespace

void add_by_plain_kernel(Pixel pixel, Inputs in, void* out, unsigned count, cudaStream_t stream) {
  with_types(pixel, in, out, [&](auto* a, auto* b, auto* c) {
    plain<<<(count + kBlock - 1) / kBlock, kBlock, 0, stream>>>(a, b, c, count);
  });
}

void add_by_plain_loop(Pixel pixel, Inputs in, void* out, unsigned count) {
  with_types(pixel, in, out, [&](auto* a, auto* b, auto* c) { loop(a, b, c, count); });
}

}  // namespace exported
