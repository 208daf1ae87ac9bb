#pragma once

#include <cmath>

#include "kernels/conv/problem.hpp"

namespace gtune::conv {

/// The widest whose taps number at most kMaxTaps.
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
  Filter filter{2 * radius + 1, 2 * radius + 1, {}};
  for (const double down : bell) {
    for (const double across : bell) filter.taps.push_back((down / total) * (across / total));
  }
  return filter;
}

}  // namespace gtune::conv
