// A filter and a border, as the libraries of conv and enhance take them. All throw library::Error.
#pragma once

#include "kernels/conv/tuning.hpp"
#include "kernels/library/arrays.hpp"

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

/// Converts to what the C calls take, which is NULL if no filter was given.
class FilterArgument {
 public:
  explicit FilterArgument(const gtune_value& value) {
    if (!library::is_given(value)) return;
    taps_ = library::numbers_in(value, "the filter");
    library::require(value.layout.rank <= 2, "the filter must be a matrix", GTUNE_WRONG_SHAPE);
    const auto length = [&](std::size_t dimension) {
      return static_cast<int>(std::min(library::length_of(value.layout, dimension), kMaxFilterSide + 1LL));
    };
    filter_ = {length(0), length(1), taps_.data()};
  }
  FilterArgument(const FilterArgument&) = delete;
  FilterArgument& operator=(const FilterArgument&) = delete;

  operator const gtune_filter*() const { return taps_.empty() ? nullptr : &filter_; }

 private:
  std::vector<double> taps_;
  gtune_filter filter_{};
};

inline library::SettingValue value_of(const std::optional<Filter>& filter) {
  if (!filter) return {};
  return {std::nullopt, filter->taps, {filter->width, filter->height}};
}

inline gtune_border border_in(const gtune_value& value, gtune_border absent) {
  if (!library::is_given(value)) return absent;
  const int border =
      library::choice_in(value.text, "the border", {"zero", "replicate", "wrap", "symmetric", "circular"});
  return border > GTUNE_BORDER_SYMMETRIC ? GTUNE_BORDER_WRAP : border;
}

}  // namespace gtune::conv
