// MATLAB's casts between its numeric classes, for the host and for the GPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "common/element_type.hpp"
#include "kernels/common/portable.hpp"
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

/// Calls `action` with a value of that type.
template <class Action>
GTUNE_ANYWHERE void with_type(ElementType type, const Action& action) {
  switch (type) {
    case ElementType::kF64:
      return action(double{});
    case ElementType::kF32:
      return action(float{});
    case ElementType::kI8:
      return action(std::int8_t{});
    case ElementType::kU8:
      return action(std::uint8_t{});
    case ElementType::kI16:
      return action(std::int16_t{});
    case ElementType::kU16:
      return action(std::uint16_t{});
    case ElementType::kI32:
      return action(std::int32_t{});
    case ElementType::kU32:
      return action(std::uint32_t{});
    case ElementType::kI64:
      return action(std::int64_t{});
    case ElementType::kU64:
      return action(std::uint64_t{});
    default:  // MATLAB has no such class.
      return;
  }
}

GTUNE_ANYWHERE inline void convert_range(const Numbers& to, const Numbers& from, std::size_t first,
                                         std::size_t end) {
  with_type(to.type, [&](auto target) {
    using To = decltype(target);
    with_type(from.type, [&](auto source) {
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

}  // namespace gtune::mex
