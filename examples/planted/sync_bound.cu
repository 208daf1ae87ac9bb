// The host waits after every short kernel. Fixed: it waits once.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 256 << 10;
  constexpr int kRounds = 768;
  constexpr int kSteps = 3000;
  float* cells = on_gpu<float>(kCount);

  time_steps(kSteps, [&] {
    process(cells, cells, kCount, kRounds);
    if (!fixed) check(cudaDeviceSynchronize());
  });
  require(read_from_gpu(cells + kCount - 1) == (kSteps + 1) * kRounds, "the last cell");
}
