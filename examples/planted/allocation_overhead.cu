// Every step allocates and frees its scratch memory. Fixed: that is allocated once.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 16 << 20;
  constexpr int kRounds = 256;
  const float* in = on_gpu<float>(kCount);
  float* out = on_gpu<float>(kCount);
  float* scratch = fixed ? on_gpu<float>(kCount) : nullptr;

  time_steps(200, [&] {
    if (!fixed) check(cudaMalloc(&scratch, kCount * sizeof(float)));
    process(in, scratch, kCount, kRounds);
    process(scratch, out, kCount, kRounds);
    if (!fixed) check(cudaFree(scratch));
  });
  require(read_from_gpu(out + kCount - 1) == 2 * kRounds, "the last pixel");
}
