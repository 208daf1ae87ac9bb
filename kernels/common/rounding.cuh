// Float operations that round to nearest, ties to even, whatever the compiler's flags. Each has a host
// version; see intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

GTUNE_DEVICE float rounded_quotient(float a, float b) { return __fdiv_rn(a, b); }
/// `value` must lie in [0, 2^32).
GTUNE_DEVICE unsigned nearest_integer(float value) { return __float2uint_rn(value); }

}  // namespace gtune

#else  // host twins

#include <cmath>

namespace gtune {

inline float rounded_quotient(float a, float b) { return a / b; }
inline unsigned nearest_integer(float value) { return static_cast<unsigned>(std::nearbyint(value)); }

}  // namespace gtune

#endif  // host twins
