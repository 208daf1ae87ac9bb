#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "kernels/conv/pass.hpp"
#include "kernels/runtime/pixel.hpp"

namespace gtune::conv {

constexpr int kMaxFilterSide = 4095;
constexpr int kMaxTaps = 1 << 16;

/// Row-major, as conv2 takes it: out(y, x) is the sum of taps(i, j) * in(y + height / 2 - i, x + width / 2 -
/// j).
struct Filter {
  int width = 0;
  int height = 0;
  std::vector<double> taps;
  std::optional<Border> usual_border = std::nullopt;  ///< A Plan takes it unless it is given a border.
};

/// What to compute for each image. Images are row-major and lie one after another without padding.
struct Problem {
  ElementType type = ElementType::kF32;
  int width = 0;
  int height = 0;
  Filter filter;
  Border border = Border::kZero;
};

inline std::size_t image_bytes(const Problem& problem) {
  return element_bytes(problem.type) * static_cast<std::size_t>(problem.width) *
         static_cast<std::size_t>(problem.height);
}

// MATLAB's named filters follow. As in MATLAB, they replicate the border by default.

/// The largest sigma whose filter has at most kMaxTaps taps.
constexpr double kMaxSigma = 63.5;

/// imgaussfilt's filter: 2 * ceil(2 * sigma) + 1 taps a side, which sum to 1. It has no taps unless sigma is
/// above 0 and at most kMaxSigma.
inline Filter gaussian(double sigma) {
  if (!(sigma > 0) || sigma > kMaxSigma) return {};
  const int radius = static_cast<int>(std::ceil(2 * sigma));
  std::vector<double> bell;
  double total = 0;
  for (int at = -radius; at <= radius; ++at) {
    bell.push_back(std::exp(-0.5 * (at / sigma) * (at / sigma)));
    total += bell.back();
  }
  Filter filter{2 * radius + 1, 2 * radius + 1, {}, Border::kReplicate};
  for (const double down : bell) {
    for (const double across : bell) filter.taps.push_back((down / total) * (across / total));
  }
  return filter;
}

/// imboxfilt's filter: the mean of `side` by `side` pixels. It has no taps unless `side` is from 1 to 256.
inline Filter box(int side) {
  if (side < 1 || side > kMaxTaps / side) return {};
  const int count = side * side;
  return {side, side, std::vector<double>(static_cast<std::size_t>(count), 1.0 / count), Border::kReplicate};
}

}  // namespace gtune::conv
