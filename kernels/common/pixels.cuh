// Converts between pixels and the numbers that kernels compute with. A half is an unsigned short that holds
// its bits.
#pragma once

#include "kernels/common/intrinsics.cuh"

namespace gtune {

template <class Pixel>
struct RealOf {
  using Type = float;
};
template <>
struct RealOf<double> {
  using Type = double;
};
template <class Pixel>
using Real = typename RealOf<Pixel>::Type;

GTUNE_DEVICE float to_real(unsigned char pixel) { return pixel; }
GTUNE_DEVICE float to_real(unsigned short half) { return half_to_float(half); }
GTUNE_DEVICE float to_real(float pixel) { return pixel; }
GTUNE_DEVICE double to_real(double pixel) { return pixel; }

/// Rounds to the nearest pixel. Bytes round as in MATLAB's uint8(): ties go up, the ends saturate, and NaN
/// gives 0.
template <class Pixel>
GTUNE_DEVICE Pixel to_pixel(Real<Pixel> value) {
  if constexpr (sizeof(Pixel) == 1) {
    return float_to_byte(value);
  } else if constexpr (sizeof(Pixel) == 2) {
    return float_to_half(value);
  } else {
    return value;
  }
}

}  // namespace gtune
