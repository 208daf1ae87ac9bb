// Iterates the logistic map from four million starting points. Slow: a grid of 16 blocks, which leaves most
// multiprocessors idle. Fixed: a thread for each point.
#include <cmath>

#include "planted.cuh"

constexpr int kPoints = 1 << 22;
constexpr int kRounds = 512;

__global__ void settle(float* populations, float growth) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < kPoints; i += gridDim.x * blockDim.x) {
    float population = 0.25F + 0.5F * static_cast<float>(i) / kPoints;
    for (int round = 0; round < kRounds; ++round) population = growth * population * (1 - population);
    populations[i] = population;
  }
}

int main(int argc, char** argv) {
  const int blocks = wants_fixed(argc, argv) ? kPoints / 512 : 16;
  float* populations = on_gpu<float>(kPoints);
  time_steps(10, [&] { settle<<<blocks, 512>>>(populations, 2); });
  require(std::abs(read_from_gpu(populations + kPoints - 1) - 0.5F) < 1e-5F, "the last population");
}
