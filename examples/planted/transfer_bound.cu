// The same field is sent to the GPU for every step. Fixed: it stays there.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 8 << 20;
  constexpr int kRounds = 512;
  const float* in = pinned<float>(kCount, 1);
  float* field = on_gpu<float>(kCount);
  float* result = on_gpu<float>(kCount);
  copy(field, in, kCount);

  time_steps(100, [&] {
    if (!fixed) copy(field, in, kCount);
    process(field, result, kCount, kRounds);
  });
  require(read_from_gpu(result + kCount - 1) == 1 + kRounds, "the last cell");
}
