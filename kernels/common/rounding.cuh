// Float operations that round to nearest, ties to even, whatever the compiler's flags. Each has a host twin;
// see intrinsics.cuh.
#pragma once

#include "kernels/common/intrinsics.cuh"

#ifdef __CUDACC__

namespace gtune {

GTUNE_DEVICE float rounded_quotient(float a, float b) { return __fdiv_rn(a, b); }
/// For a value from 0 to under 2^32.
GTUNE_DEVICE unsigned nearest_whole(float value) { return __float2uint_rn(value); }

}  // namespace gtune

#else  // host twins

#include <cmath>

namespace gtune {

inline float rounded_quotient(float a, float b) { return a / b; }
inline unsigned nearest_whole(float value) { return static_cast<unsigned>(std::nearbyint(value)); }

}  // namespace gtune

#endif  // host twins
