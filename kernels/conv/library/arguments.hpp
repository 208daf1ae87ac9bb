// The arguments that conv's and enhance's C calls share. Both throw library::Error.
#pragma once

#include "kernels/conv/tuning.hpp"
#include "kernels/library/engine.hpp"

namespace gtune::conv {

inline Filter checked_filter(const gtune_filter* given) {
  library::require(given != nullptr && given->taps != nullptr, "the filter, or its taps, are NULL");
  const auto is_side = [](int side) { return side >= 1 && side <= kMaxFilterSide; };
  library::require(
      is_side(given->width) && is_side(given->height) && given->width * given->height <= kMaxTaps,
      "a filter has 1 to 4095 taps a side, and at most 65536 in all");
  Filter filter{
      given->width, given->height, {given->taps, given->taps + std::ptrdiff_t{given->width} * given->height}};
  library::require(is_valid(filter), "a tap is NaN, infinite or beyond the range of f32");
  return filter;
}

inline Border checked_border(gtune_border border) {
  library::require(border >= GTUNE_BORDER_ZERO && border <= GTUNE_BORDER_SYMMETRIC,
                   "border is none of the GTUNE_BORDER constants");
  return static_cast<Border>(border);
}

}  // namespace gtune::conv
