// The host and the GPU take turns on managed memory. Mended, the data is copied between pinned and device
// memory.
#include "work.cuh"

int main(int argc, char** argv) {
  const bool mended = wants_mended(argc, argv);
  constexpr std::size_t kCount = 4 << 20;
  constexpr int kRounds = 32768;
  const std::vector<float> source(kCount, 1);
  float* host = nullptr;
  if (mended) {
    host = pinned<float>(kCount);
  } else {
    check(cudaMallocManaged(&host, kCount * sizeof(float)));
  }
  float* frame = mended ? on_gpu<float>(kCount) : host;

  time_steps(20, [&] {
    std::copy(source.begin(), source.end(), host);
    if (mended) copy(frame, host, kCount);
    process(frame, frame, kCount, 1);
    process(frame, frame, kCount, kRounds);
    if (mended) copy(host, frame, kCount);
    check(cudaDeviceSynchronize());
    require(host[kCount - 1] == 2 + kRounds, "the last pixel");
  });
}
