// Definitions that both the host compiler and the GPU compiler see.
#pragma once

#ifdef __CUDACC__
#define GTUNE_ANYWHERE __host__ __device__
#else
#define GTUNE_ANYWHERE
#endif

namespace gtune {

constexpr int kWarpSize = 32;

/// sizeof, without turning the arithmetic around it into 64 bits.
template <class T>
constexpr unsigned kBytes = sizeof(T);

/// The largest finite float or double. NVRTC has no <limits>.
template <class Real>
constexpr Real kLargestFinite =
    static_cast<Real>(sizeof(Real) == 4 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);

template <class Integer>
GTUNE_ANYWHERE constexpr Integer divide_up(Integer value, Integer divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

template <class Number>
GTUNE_ANYWHERE constexpr Number smaller(Number a, Number b) {
  return b < a ? b : a;
}

}  // namespace gtune
