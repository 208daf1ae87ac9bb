// MATLAB's casts between its numeric classes, and its min and max, for the host and for the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "kernels/common/number_types.hpp"
#include "kernels/mex/memory.hpp"

namespace gtune::mex {

template <class Integer>
constexpr Integer kLowest = std::numeric_limits<Integer>::min();
template <class Integer>
constexpr Integer kHighest = std::numeric_limits<Integer>::max();

/// Integers saturate. On the way to one, halves round away from zero and NaN is 0.
template <class To, class From>
GTUNE_ANYWHERE To converted(From value) {
  if constexpr (std::is_floating_point_v<To>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_floating_point_v<From>) {
    const From nearest = std::round(value);
    if (nearest >= static_cast<From>(kHighest<To>)) return kHighest<To>;
    if (nearest <= static_cast<From>(kLowest<To>)) return kLowest<To>;
    return std::isnan(nearest) ? To{0} : static_cast<To>(nearest);
  } else {
    if constexpr (std::is_signed_v<From>) {
      if (value < 0)
        return value < static_cast<std::int64_t>(kLowest<To>) ? kLowest<To> : static_cast<To>(value);
    }
    return static_cast<To>(smaller<std::uint64_t>(value, kHighest<To>));
  }
}

GTUNE_ANYWHERE inline void convert_range(const Numbers& to, const Numbers& from, std::size_t first,
                                         std::size_t end) {
  with_number_type(to.type, [&](auto target) {
    using To = decltype(target);
    with_number_type(from.type, [&](auto source) {
      auto* out = static_cast<To*>(to.data);
      const auto* in = static_cast<const decltype(source)*>(from.data);
      for (std::size_t i = first, last = end; i < last; ++i) out[i] = converted<To>(in[i]);
    });
  });
}

#ifdef __CUDACC__
/// One kernel serves all pairs of types, which keeps the build short.
static __global__ void convert_on_gpu(Numbers to, Numbers from) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < from.count) convert_range(to, from, i, i + 1);
}
#endif

// MATLAB's min and max skip NaN, where reduce's kernels return it. Only the pages that gave NaN are read
// again.

/// NaN only if both are.
template <class Real>
GTUNE_ANYWHERE Real better_of(Real a, Real b, Extreme extreme) {
  return std::isnan(a) || (extreme == Extreme::kMax ? b > a : b < a) ? b : a;
}

template <class Real>
void skip_nans_on_host(Real* results, std::size_t pages, const Real* pixels, std::size_t length,
                       Extreme extreme) {
  for (std::size_t page = 0; page < pages; ++page) {
    if (!std::isnan(results[page])) continue;
    for (std::size_t i = 0; i < length; ++i)
      results[page] = better_of(results[page], pixels[page * length + i], extreme);
  }
}

#ifdef __CUDACC__
/// The grid's x runs over the pages, and its y over pieces of a page. `results` starts as a copy of
/// `with_nans`.
template <class Real, class Bits>
__global__ void skip_nans_on_gpu(Real* results, const Real* with_nans, const Real* pixels, std::size_t length,
                                 Extreme extreme) {
  Real best = with_nans[blockIdx.x];
  if (!std::isnan(best)) return;
  pixels += blockIdx.x * length;
  for (std::size_t i = blockIdx.y * blockDim.x + threadIdx.x; i < length; i += gridDim.y * blockDim.x)
    best = better_of(best, pixels[i], extreme);
  for (int step = 1; step < kWarpSize; step *= 2)
    best = better_of(best, __shfl_xor_sync(~0U, best, step), extreme);
  if (threadIdx.x % kWarpSize != 0) return;

  // There is no atomic minimum or maximum of floats.
  auto* result = reinterpret_cast<Bits*>(results + blockIdx.x);
  for (Bits seen = *result;;) {
    Real value = 0;
    memcpy(&value, &seen, sizeof value);
    value = better_of(value, best, extreme);
    Bits wanted = 0;
    memcpy(&wanted, &value, sizeof wanted);
    const Bits found = wanted == seen ? seen : atomicCAS(result, seen, wanted);
    if (found == seen) return;
    seen = found;
  }
}
#endif

}  // namespace gtune::mex
