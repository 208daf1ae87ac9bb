#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/histogram/problem.hpp"

namespace gtune::histogram {

/// The definition, for one image.
inline void reference(const std::uint8_t* image, std::int64_t pixels, std::uint32_t* counts) {
  std::fill_n(counts, kBins, 0);
  for (std::int64_t i = 0; i < pixels; ++i) ++counts[image[i]];
}

}  // namespace gtune::histogram
