// Parts of the loops of the CPU versions and the references. A file that includes this needs OpenMP.
#pragma once

#include <cstring>
#include <span>
#include <type_traits>

#include "common/element_type.hpp"
#include "kernels/common/cpu_version.hpp"
#include "kernels/common/half.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace gtune {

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

#if defined(__x86_64__)
/// Compilers do not find these conversions by themselves.
[[gnu::target("avx,f16c")]] inline void widen_with_f16c(std::span<const Half> halves, float* reals) {
  for (; halves.size() >= 8; halves = halves.subspan(8), reals += 8)
    _mm256_storeu_ps(reals,
                     _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves.data()))));
  for (const Half half : halves) *reals++ = _cvtsh_ss(static_cast<std::uint16_t>(half));
}
#endif

/// Calls `work(first, end)` on each thread. A thread gets the same range in every call, so the data may still
/// be in its cache.
template <class Work>
void share_out(int threads, std::size_t count, const Work& work) {
  if (threads == 1 || count == 1) return work(0, count);
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int thread = 0; thread < threads; ++thread)
    work(count * thread / threads, count * (thread + 1) / threads);
}

}  // namespace gtune
