// Finds the factors of a separable filter: a column and a row whose product is the filter.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/conv/problem.hpp"

namespace gtune::conv {

struct Factors {
  Filter row;
  Filter column;
};

/// Moves a power of two from the row to the column, which changes no digit of a result. The row's magnitudes
/// then sum to at most 1, so that the first pass cannot overflow where a direct sum would not.
inline void keep_first_pass_in_range(Factors& factors) {
  double gain = 0;
  for (const double tap : factors.row.taps) gain += std::abs(tap);
  const double power = std::exp2(std::ceil(std::log2(gain)));
  for (double& tap : factors.row.taps) tap /= power;
  for (double& tap : factors.column.taps) tap *= power;
}

/// The factors of a filter that is at least 2 by 2. Their product may differ from the filter only as much as
/// rounding the taps for this pixel type would. For floats that must hold for each tap, because a very bright
/// pixel may lie under the smallest tap.
inline std::optional<Factors> factors_of(const Filter& filter, ElementType type) {
  if (filter.width < 2 || filter.height < 2) return std::nullopt;
  const auto& taps = filter.taps;
  const auto width = static_cast<std::size_t>(filter.width);
  const auto pivot = static_cast<std::size_t>(
      std::max_element(taps.begin(), taps.end(),
                       [](double a, double b) { return std::abs(a) < std::abs(b); }) -
      taps.begin());
  if (taps[pivot] == 0) return std::nullopt;

  Factors factors{{filter.width, 1, {}}, {1, filter.height, {}}};
  for (std::size_t x = 0; x < width; ++x)
    factors.row.taps.push_back(taps[pivot - pivot % width + x] / taps[pivot]);
  for (std::size_t at = pivot % width; at < taps.size(); at += width) factors.column.taps.push_back(taps[at]);
  const bool is_double = type == ElementType::kF64;
  double residue = 0;
  double total = 0;
  for (std::size_t at = 0; at < taps.size(); ++at) {
    const double gap = std::abs(taps[at] - factors.column.taps[at / width] * factors.row.taps[at % width]);
    if (type != ElementType::kU8 && gap > std::abs(taps[at]) * (is_double ? 0x1p-44 : 0x1p-20))
      return std::nullopt;
    residue += gap;
    total += std::abs(taps[at]);
  }
  if (residue > total * (is_double ? 0x1p-50 : 0x1p-23)) return std::nullopt;
  keep_first_pass_in_range(factors);
  if (std::abs(factors.column.taps[pivot / width]) > std::numeric_limits<float>::max()) return std::nullopt;
  return factors;
}

}  // namespace gtune::conv
