// Rows of pixels as rows of numbers, with their borders.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "kernels/common/half.hpp"
#include "kernels/conv/problem.hpp"

namespace gtune::conv::cpu {

constexpr std::int64_t kOutside = -1;

/// Maps any `index` to the row or column that the border puts there, or to kOutside for a zero border.
inline std::int64_t source_index(Border border, std::int64_t index, std::int64_t size) {
  if (index >= 0 && index < size) return index;
  if (border == Border::kZero) return kOutside;
  if (border == Border::kReplicate) return index < 0 ? 0 : size - 1;
  const std::int64_t period = border == Border::kWrap ? size : 2 * size;
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

template <class Pixel>
using RealFor = std::conditional_t<std::is_same_v<Pixel, double>, double, float>;

/// Calls `visit` with a pixel of the type.
template <class Visit>
auto with_pixel(ElementType type, Visit visit) {
  if (type == ElementType::kU8) return visit(std::uint8_t{});
  if (type == ElementType::kF16) return visit(Half{});
  return type == ElementType::kF32 ? visit(float{}) : visit(double{});
}

template <class Pixel>
RealFor<Pixel> load_pixel(const std::byte* at) {
  Pixel pixel{};
  std::memcpy(&pixel, at, sizeof pixel);
  if constexpr (std::is_same_v<Pixel, Half>) {
    return static_cast<float>(to_double(pixel));
  } else {
    return pixel;
  }
}

/// Bytes round as MATLAB's uint8() does: halves go up, the ends saturate, NaN is 0.
template <class Pixel>
void store_pixel(double value, std::byte* at) {
  Pixel pixel{};
  if constexpr (std::is_same_v<Pixel, std::uint8_t>) {
    pixel = static_cast<Pixel>(value > 0 ? (static_cast<int>(2 * std::min(value, 255.0)) + 1) / 2 : 0);
  } else if constexpr (std::is_same_v<Pixel, Half>) {
    pixel = to_half(value);
  } else {
    pixel = static_cast<Pixel>(value);
  }
  std::memcpy(at, &pixel, sizeof pixel);
}

}  // namespace gtune::conv::cpu
