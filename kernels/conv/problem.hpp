#pragma once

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

}  // namespace gtune::conv
