// Smooths a frame and counts its levels on the GPU, and checks the counts: frames WIDTH HEIGHT
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>

#include "frames.hpp"
#include "histogram_tuned.h"
#include "smooth_tuned.h"

std::vector<unsigned> plain_counts(Frame frame) {
  const int w = frame.width;
  const int h = frame.height;
  for (int round = 0; round < kRounds; ++round) {
    const std::vector<unsigned char> in = frame.pixels;
    const auto at = [&](int x, int y) { return in[(y + h) % h * w + (x + w) % w]; };
    for (int i = 0; i < w * h; ++i) {
      const int x = i % w;
      const int y = i / w;
      frame.pixels[i] = (at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1) + 2) / 5;
    }
  }
  std::vector<unsigned> counts(256);
  for (const unsigned char pixel : frame.pixels) ++counts[pixel];
  return counts;
}

template <class Winner>
void print_choice(const char* family, const Winner* winners, int row) {
  if (row < 0) return static_cast<void>(std::printf("%s runs its default kernel.\n", family));
  std::printf("%s runs the winner of %lldx%lld on %s.\n", family, winners[row].width, winners[row].height,
              winners[row].device);
}

int main(int argc, char** argv) try {
  Frame frame{argc > 2 ? std::stoi(argv[1]) : 1920, argc > 2 ? std::stoi(argv[2]) : 1080, {}};
  std::mt19937 random;
  for (int i = 0; i < frame.width * frame.height; ++i) frame.pixels.push_back(random() % 256);

  const bool is_right = counts_after_smoothing(frame) == plain_counts(frame);
  print_choice("smooth", gtune::smooth::kWinners, smooth_row(frame));
  print_choice("histogram", gtune::histogram::kWinners, histogram_row(frame));
  std::puts(is_right ? "The counts are right." : "The counts are wrong.");
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
