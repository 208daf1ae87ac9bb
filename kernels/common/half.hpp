#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace gtune {

/// IEEE binary16 on the host, as its bit pattern.
enum class Half : std::uint16_t {};

inline double to_double(Half half) {
  const auto bits = static_cast<unsigned>(half);
  const std::uint64_t exponent = (bits >> 10U) & 31U;
  const std::uint64_t fraction = bits & 1023U;
  const std::uint64_t wide_exponent = exponent == 31 ? 2047 : exponent + 1008;
  const double magnitude = exponent == 0 ? static_cast<double>(fraction) * 0x1p-24
                                         : std::bit_cast<double>(wide_exponent << 52U | fraction << 42U);
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

/// The nearest value that a half can hold, ties to even.
inline double round_to_half(double value) {
  const double magnitude = std::abs(value);
  if (magnitude >= 65520) return value * std::numeric_limits<double>::infinity();
  // Adding a number whose last place is the half's last place makes the hardware do the rounding.
  const auto binade = std::bit_cast<double>(std::bit_cast<std::uint64_t>(magnitude) & 0x7ff0000000000000U);
  const double shift = std::max(binade, 0x1p-14) * 0x1p42;
  return std::copysign((magnitude + shift) - shift, value);
}

inline Half to_half(double value) {
  const double magnitude = std::abs(round_to_half(value));
  std::uint64_t bits = 0;
  if (!std::isfinite(magnitude)) {
    bits = std::isnan(magnitude) ? 0x7e00 : 0x7c00;
  } else if (magnitude < 0x1p-14) {
    bits = static_cast<std::uint64_t>(magnitude * 0x1p24);
  } else {
    bits = (std::bit_cast<std::uint64_t>(magnitude) >> 42U) - (std::uint64_t{1008} << 10U);
  }
  return static_cast<Half>(bits | (std::signbit(value) ? 0x8000U : 0U));
}

}  // namespace gtune
