// Whether a filter is a column times a row.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/conv/problem.hpp"

namespace gtune::conv {

struct Factors {
  Filter row;
  Filter column;
};

/// The factors of a filter that is at least 2 by 2, if their product differs from it by no more than rounding
/// its taps for this type of pixel would.
inline std::optional<Factors> factors_of(const Filter& filter, runtime::PixelType type) {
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
  double residue = 0;
  double total = 0;
  for (std::size_t at = 0; at < taps.size(); ++at) {
    residue += std::abs(taps[at] - factors.column.taps[at / width] * factors.row.taps[at % width]);
    total += std::abs(taps[at]);
  }
  if (residue > total * (type == runtime::PixelType::kF64 ? 0x1p-50 : 0x1p-23)) return std::nullopt;
  return factors;
}

}  // namespace gtune::conv
