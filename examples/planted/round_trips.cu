// Each of four stages fetches its result, which the next sends back. Fixed: only the last is fetched.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 2 << 20;
  constexpr int kStages = 4;
  constexpr int kRounds = 512;
  const float* in = pinned<float>(kCount, 1);
  float* out = pinned<float>(kCount);
  float* frame = on_gpu<float>(kCount);

  time_steps(60, [&] {
    for (int stage = 0; stage < kStages; ++stage) {
      if (stage == 0 || !fixed) copy(frame, stage == 0 ? in : out, kCount);
      process(frame, frame, kCount, kRounds);
      if (stage == kStages - 1 || !fixed) copy(out, frame, kCount);
    }
  });
  require(out[kCount - 1] == 1 + kStages * kRounds, "the last pixel");
}
