// Inverts the pixels of a large image. Slow: a thread loads one byte at a time, too little to keep
// the memory busy. Fixed: sixteen.
#include "planted.cuh"

constexpr int kPixels = 1 << 28;

__device__ unsigned char inverse(unsigned char pixel) { return ~pixel; }
__device__ uint4 inverse(uint4 pixels) { return {~pixels.x, ~pixels.y, ~pixels.z, ~pixels.w}; }

template <class Pixels>
__global__ void invert(Pixels* image) {
  constexpr int kCount = kPixels / sizeof(Pixels);
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kCount; i += gridDim.x * blockDim.x) {
    image[i] = inverse(image[i]);
  }
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  unsigned char* image = on_gpu<unsigned char>(kPixels);
  time_steps(10, [&] {
    if (fixed) {
      invert<<<16384, 256>>>(reinterpret_cast<uint4*>(image));
    } else {
      invert<<<16384, 256>>>(image);
    }
  });
  require(read_from_gpu(image + kPixels - 1) == 255, "black after eleven inversions");
}
