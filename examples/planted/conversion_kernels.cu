// Bytes become floats and floats bytes, in kernels of their own. Fixed: the filter reads and writes bytes.
#include "work.cuh"

template <class From, class To>
__global__ void convert(const From* in, To* out) {
  const std::size_t i = blockIdx.x * std::size_t{kBlockThreads} + threadIdx.x;
  out[i] = static_cast<To>(in[i]);
}

template <class Pixel>
__global__ void brighten(const Pixel* in, Pixel* out, int levels) {
  const std::size_t i = blockIdx.x * std::size_t{kBlockThreads} + threadIdx.x;
  out[i] = static_cast<Pixel>(counted_up(in[i], levels));
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 64 << 20;
  constexpr int kLevels = 96;
  const auto* in = on_gpu<unsigned char>(kCount);
  auto* out = on_gpu<unsigned char>(kCount);
  float* wide = on_gpu<float>(kCount);

  time_steps(60, [&] {
    if (fixed) return brighten<<<blocks_for(kCount), kBlockThreads>>>(in, out, kLevels);
    convert<<<blocks_for(kCount), kBlockThreads>>>(in, wide);
    brighten<<<blocks_for(kCount), kBlockThreads>>>(wide, wide, kLevels);
    convert<<<blocks_for(kCount), kBlockThreads>>>(wide, out);
  });
  require(read_from_gpu(out + kCount - 1) == kLevels, "the last pixel");
}
