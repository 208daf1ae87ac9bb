// A frame goes up row by row. Fixed: it goes in one copy.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kWidth = 1920;
  constexpr std::size_t kHeight = 1080;
  constexpr int kRounds = 16384;
  const float* in = pinned<float>(kWidth * kHeight, 1);
  float* frame = on_gpu<float>(kWidth * kHeight);

  time_steps(8, [&] {
    if (fixed) {
      copy(frame, in, kWidth * kHeight);
    } else {
      for (std::size_t y = 0; y < kHeight; ++y) copy(frame + y * kWidth, in + y * kWidth, kWidth);
    }
    process(frame, frame, kWidth * kHeight, kRounds);
  });
  require(read_from_gpu(frame + kWidth * kHeight - 1) == 1 + kRounds, "the last pixel");
}
