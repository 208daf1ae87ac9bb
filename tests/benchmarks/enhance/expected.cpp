#include "tests/benchmarks/enhance/expected.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace exported {

std::vector<unsigned char> smoothed_and_equalized(std::vector<unsigned char> frame, int width, int height) {
  for (int round = 0; round < 10; ++round) {
    const std::vector<unsigned char> before = frame;
    const auto row = [&](int y) { return &before[std::size_t{1} * ((y + height) % height) * width]; };
    auto to = frame.begin();
    for (int y = 0; y < height; ++y) {
      const unsigned char* const rows[] = {row(y - 1), row(y), row(y + 1)};
      for (int x = 0; x < width; ++x) {
        const int sides = rows[1][(x == 0 ? width : x) - 1] + rows[1][x + 1 == width ? 0 : x + 1];
        *to++ = static_cast<unsigned char>((rows[0][x] + rows[1][x] + rows[2][x] + sides + 2) / 5);
      }
    }
  }

  std::array<unsigned, 256> ranks{};
  for (const unsigned char level : frame) ++ranks[level];
  ranks[*std::min_element(frame.begin(), frame.end())] = 0;
  std::partial_sum(ranks.begin(), ranks.end(), ranks.begin());
  if (ranks.back() == 0) return frame;
  const float scale = 255.0F / static_cast<float>(ranks.back());
  for (unsigned char& level : frame)
    level = static_cast<unsigned char>(std::lrint(static_cast<float>(ranks[level]) * scale));
  return frame;
}

}  // namespace exported
