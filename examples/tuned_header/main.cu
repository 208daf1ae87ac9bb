// Smooths 1080p frames with a tuned header, and checks the result against the formula.
//
//   gtune sweep smooth --gpu 0
//   gtune export smooth -o smooth_tuned.h
//   nvcc -std=c++17 -O2 -arch=native -I. examples/tuned_header/main.cu -o smooth_frames
#include <cstdio>
#include <random>
#include <vector>

#include "smooth_tuned.h"

constexpr int kWidth = 1920;
constexpr int kHeight = 1080;
constexpr int kRounds = 10;
constexpr int kFrames = 4;

using Pixels = std::vector<unsigned char>;

Pixels one_round(const Pixels& in) {
  Pixels out(in.size());
  for (int frame = 0; frame < kFrames; ++frame) {
    const auto index = [&](int x, int y) {
      return (frame * kHeight + (y + kHeight) % kHeight) * kWidth + (x + kWidth) % kWidth;
    };
    for (int y = 0; y < kHeight; ++y) {
      for (int x = 0; x < kWidth; ++x) {
        const int sum = in[index(x, y)] + in[index(x - 1, y)] + in[index(x + 1, y)] + in[index(x, y - 1)] +
                        in[index(x, y + 1)];
        out[index(x, y)] = static_cast<unsigned char>((sum + 2) / 5);
      }
    }
  }
  return out;
}

int main() {
  Pixels in(kWidth * kHeight * kFrames);
  Pixels out(in.size());
  std::mt19937 random;
  for (unsigned char& pixel : in) pixel = static_cast<unsigned char>(random());

  gtune::smooth::Plan<unsigned char> plan(kWidth, kHeight, kRounds, kFrames);
  if (const cudaError_t status = plan.run_host(in.data(), out.data(), kFrames); status != cudaSuccess) {
    std::fprintf(stderr, "smoothing failed: %s\n", cudaGetErrorString(status));
    return 1;
  }
  const gtune::smooth::Choice choice = plan.choice(gtune::smooth::Memory::kPageable, kFrames);
  std::printf("Ran %s.\n", choice.winner < 0 ? "the default" : gtune::smooth::kWinners[choice.winner].config);

  for (int round = 0; round < kRounds; ++round) in = one_round(in);
  std::puts(out == in ? "Every pixel is right." : "The result is wrong.");
  return out == in ? 0 : 1;
}
