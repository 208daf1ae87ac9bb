// The host works out the same table of gains for every frame, while the GPU waits. Fixed: it does so once.
#include <cmath>

#include "work.cuh"

void fill_gains(float* gains, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    gains[i] = std::pow(static_cast<float>(i + 1) / static_cast<float>(count), 2.2F);
}

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 256 << 10;
  constexpr int kRounds = 65536;
  float* gains = pinned<float>(kCount);
  float* frame = on_gpu<float>(kCount);
  fill_gains(gains, kCount);

  time_steps(60, [&] {
    if (!fixed) fill_gains(gains, kCount);
    copy(frame, gains, kCount);
    process(frame, frame, kCount, kRounds);
    require(read_from_gpu(frame + kCount - 1) == 1 + kRounds, "the last pixel");
  });
}
