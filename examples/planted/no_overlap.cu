// A volume goes up, is processed and comes down, in turn. Fixed: its chunks overlap in three streams.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 16 << 20;
  constexpr int kRounds = 3072;
  const float* in = pinned<float>(kCount, 1);
  float* out = pinned<float>(kCount);
  float* volume = on_gpu<float>(kCount);
  const std::vector<cudaStream_t> streams{new_stream(), new_stream(), new_stream()};
  const std::size_t chunk = fixed ? kCount / 16 : kCount;

  time_steps(30, [&] {
    for (std::size_t at = 0; at < kCount; at += chunk) {
      cudaStream_t stream = streams[at / chunk % streams.size()];
      copy(volume + at, in + at, chunk, stream);
      process(volume + at, volume + at, chunk, kRounds, stream);
      copy(out + at, volume + at, chunk, stream);
    }
    check(cudaDeviceSynchronize());
  });
  require(out[0] == 1 + kRounds && out[kCount - 1] == 1 + kRounds, "the first and the last voxel");
}
