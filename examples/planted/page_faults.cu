// The host and the GPU take turns on managed memory. Fixed: the data is copied between pinned and device
// memory.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool fixed = wants_fixed(argc, argv);
  constexpr std::size_t kCount = 4 << 20;
  constexpr int kRounds = 32768;
  const std::vector<float> source(kCount, 1);
  float* host = nullptr;
  if (fixed) {
    host = pinned<float>(kCount);
  } else {
    check(cudaMallocManaged(&host, kCount * sizeof(float)));
  }
  float* frame = fixed ? on_gpu<float>(kCount) : host;

  time_steps(20, [&] {
    std::copy(source.begin(), source.end(), host);
    if (fixed) copy(frame, host, kCount);
    process(frame, frame, kCount, 1);
    process(frame, frame, kCount, kRounds);
    if (fixed) copy(host, frame, kCount);
    check(cudaDeviceSynchronize());
    require(host[kCount - 1] == 2 + kRounds, "the last pixel");
  });
}
