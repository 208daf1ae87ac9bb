// Frames are copied from and to a std::vector. Fixed: they lie in pinned memory.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 4 << 20;
  constexpr int kRounds = 2048;
  std::vector<float> ordinary_in(kCount, 1);
  std::vector<float> ordinary_out(kCount);
  const float* in = fixed ? pinned<float>(kCount, 1) : ordinary_in.data();
  float* out = fixed ? pinned<float>(kCount) : ordinary_out.data();
  float* frame = on_gpu<float>(kCount);

  time_steps(60, [&] {
    copy(frame, in, kCount);
    process(frame, frame, kCount, kRounds);
    copy(out, frame, kCount);
  });
  require(out[kCount - 1] == 1 + kRounds, "the last pixel");
}
