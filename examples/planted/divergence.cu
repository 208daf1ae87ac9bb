// Moves particles of four kinds, each by its own law. Slow: the kinds alternate, so every warp runs all four
// laws. Fixed: the particles are sorted by kind.
#include "planted.cuh"

constexpr int kParticles = 1 << 22;
constexpr int kKinds = 4;
constexpr int kRounds = 512;

__global__ void move_particles(const int* kinds, float* positions) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = positions[i];
  switch (kinds[i]) {
    case 0:
      for (int round = 0; round < kRounds; ++round) x = 0.5F * x + 1;
      break;
    case 1:
      for (int round = 0; round < kRounds; ++round) x = 0.25F * x * x + 0.5F;
      break;
    case 2:
      for (int round = 0; round < kRounds; ++round) x = 0.75F * fabsf(x) - 1;
      break;
    default:
      for (int round = 0; round < kRounds; ++round) x = fminf(x + 0.125F, 3);
  }
  positions[i] = x;
}

int main(int argc, char** argv) {
  const bool sorted = wants_fixed(argc, argv);
  std::vector<int> kinds(kParticles);
  for (int i = 0; i < kParticles; ++i) kinds[i] = sorted ? i / (kParticles / kKinds) : i % kKinds;
  int* gpu_kinds = on_gpu<int>(kParticles);
  float* positions = on_gpu<float>(kParticles);
  check(cudaMemcpy(gpu_kinds, kinds.data(), kParticles * sizeof(int), cudaMemcpyHostToDevice));
  time_steps(10, [&] { move_particles<<<kParticles / 256, 256>>>(gpu_kinds, positions); });
  require(read_from_gpu(positions) == 2 && read_from_gpu(positions + kParticles - 1) == 3,
          "the resting places");
}
