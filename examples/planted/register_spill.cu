// Each thread diffuses heat round a ring of 48 cells. Slow: launch bounds ask for so many blocks that a
// thread gets too few registers for its ring. Fixed: the bounds leave the compiler free.
#include "planted.cuh"

constexpr int kRings = 1 << 20;
constexpr int kCells = 48;
constexpr int kBlock = 256;

template <int Blocks>
__global__ void __launch_bounds__(kBlock, Blocks) diffuse(float* temperatures, float heat, int rounds) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  float ring[kCells];
#pragma unroll
  for (int cell = 0; cell < kCells; ++cell) ring[cell] = temperatures[i] + heat;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int cell = 0; cell < kCells; ++cell) ring[cell] = 0.5F * (ring[cell] + ring[(cell + 1) % kCells]);
  }
  temperatures[i] = ring[0];
}

int main(int argc, char** argv) {
  const auto kernel = wants_fixed(argc, argv) ? diffuse<1> : diffuse<8>;
  float* temperatures = on_gpu<float>(kRings);
  time_steps(10, [&] { kernel<<<kRings / kBlock, kBlock>>>(temperatures, 20, 64); });
  require(read_from_gpu(temperatures + kRings - 1) == 220, "an even ring, heated eleven times");
}
