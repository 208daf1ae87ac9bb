#pragma once

#include <immintrin.h>

#include <cstdint>

#include "kernels/smooth/cpu/cell_rules.hpp"

namespace gtune::smooth {

/// `Loops<HalfRule>` with the processor's half conversions, which compilers do not find by themselves.
///
/// Working in f32 rounds twice, to f32 and then to half. For sums that is harmless, as f32 has more than
/// twice a half's digits; for the last multiply-add the tests try every possible sum.
struct HalfLoopsF16c {
  static constexpr Arithmetic kArithmetic = Arithmetic::kF16;
  static constexpr std::int64_t kLanes = 8;
  using Pixel = Half;
  using Cell = float;

  [[gnu::target("avx,f16c")]] static void load(const Pixel* pixels, std::int64_t count, Cell* cells) {
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(pixels + i));
      _mm256_storeu_ps(cells + i, _mm256_cvtph_ps(halves));
    }
    for (; i < count; ++i) cells[i] = _cvtsh_ss(static_cast<std::uint16_t>(pixels[i]));
  }

  [[gnu::target("avx,f16c")]] static void store(const Cell* cells, std::int64_t count, Pixel* pixels) {
    std::int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(pixels + i), to_halves(_mm256_loadu_ps(cells + i)));
    }
    for (; i < count; ++i) {
      pixels[i] = static_cast<Half>(_mm_extract_epi16(to_halves(_mm256_set1_ps(cells[i])), 0));
    }
  }

  /// `count` covers whole rows, so it is a multiple of the vector width.
  [[gnu::target("avx,f16c")]] static void smooth(Cell* cells, std::int64_t count, std::int64_t pitch) {
    for (std::int64_t i = 0; i < count; i += kLanes) {
      const Cell* centre = cells + i + pitch;
      const __m256 left_up = h(_mm256_loadu_ps(centre - 1) + _mm256_load_ps(centre - pitch));
      const __m256 right_down = h(_mm256_loadu_ps(centre + 1) + _mm256_load_ps(centre + pitch));
      const __m256 sum = h(h(left_up + _mm256_load_ps(centre)) + right_down);
      _mm256_store_ps(cells + i, h(sum * kHalfFifthHigh + h(sum * kHalfFifthLow)));
    }
  }

 private:
  [[gnu::target("avx,f16c")]] static __m128i to_halves(__m256 values) {
    return _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
  }
  [[gnu::target("avx,f16c")]] static __m256 h(__m256 values) { return _mm256_cvtph_ps(to_halves(values)); }
};

}  // namespace gtune::smooth
