#pragma once

#include "kernels/common/cpu_loops.hpp"
#include "kernels/smooth/problem.hpp"

// A rule implements one Arithmetic. It converts a stored Pixel to a working Cell and back, and computes one
// round from five cells. Rules are scalar, and are written so that the compiler vectorises `Loops`.

namespace gtune::smooth {

template <bool Saturates>
struct ByteRule {
  static constexpr Arithmetic kArithmetic = Saturates ? Arithmetic::kMatlabU8 : Arithmetic::kU8;
  using Pixel = std::uint8_t;
  using Cell = std::uint16_t;

  static Cell widen(Pixel pixel) { return pixel; }
  static Pixel narrow(Cell cell) { return static_cast<Pixel>(cell); }
  static Cell average(Cell left, Cell up, Cell centre, Cell right, Cell down) {
    auto sum = static_cast<Cell>(left + up + centre + right + down);
    if constexpr (Saturates) sum = std::min<Cell>(sum, 255);
    // Equals (sum + 2) / 5 for every sum of five bytes, and needs no shift after the multiply-high.
    constexpr std::uint32_t kFifthQ16 = 13108;
    return static_cast<Cell>((static_cast<Cell>(sum + 2) * kFifthQ16) >> 16U);
  }
};

template <typename Real>
struct RealRule {
  static constexpr Arithmetic kArithmetic = sizeof(Real) == 4 ? Arithmetic::kF32 : Arithmetic::kF64;
  using Pixel = Real;
  using Cell = Real;
  static constexpr Cell kLargest = std::numeric_limits<Real>::max();

  static Cell widen(Pixel pixel) { return pixel; }
  static Pixel narrow(Cell cell) { return cell; }
  static Cell eighth(Cell cell) { return cell / 8; }
  static Cell average(Cell left, Cell up, Cell centre, Cell right, Cell down) {
    return (((left + up) + centre) + (right + down)) * static_cast<Cell>(0.2);
  }
};

struct HalfRule {
  static constexpr Arithmetic kArithmetic = Arithmetic::kF16;
  using Pixel = Half;
  using Cell = float;
  static constexpr Cell kLargest = 65504;

  static Cell widen(Pixel pixel) { return static_cast<Cell>(to_double(pixel)); }
  static Pixel narrow(Cell cell) { return to_half(cell); }
  static Cell eighth(Cell cell) { return static_cast<Cell>(round_to_half(cell / 8)); }
  static Cell average(double left, double up, double centre, double right, double down) {
    const auto h = [](double value) { return round_to_half(value); };
    const double sum = h(h(h(left + up) + centre) + h(right + down));
    return static_cast<Cell>(h(sum * kHalfFifthHigh + h(sum * kHalfFifthLow)));
  }
};

/// A floating-point rule that cannot overflow, at more than twice the cost.
template <typename Rule>
struct CheckedRule : Rule {
  using Cell = typename Rule::Cell;

  static Cell average(Cell left, Cell up, Cell centre, Cell right, Cell down) {
    const Cell usual = Rule::average(left, up, centre, right, down);
    const Cell scaled = 8 * Rule::average(Rule::eighth(left), Rule::eighth(up), Rule::eighth(centre),
                                          Rule::eighth(right), Rule::eighth(down));
    return std::abs(usual) <= Rule::kLargest ? usual : scaled;
  }

  /// Rounding cannot lift a cell from an eighth of the largest value to a fifth of it within one pass.
  static bool is_needed_for(const Cell* cells, std::int64_t count) {
    std::conditional_t<sizeof(Cell) == 4, std::int32_t, std::int64_t> large = 0;
#pragma omp simd reduction(+ : large)
    for (std::int64_t i = 0; i < count; ++i) large += std::abs(cells[i]) > Rule::kLargest / 8 ? 1 : 0;
    return large != 0;
  }
};

/// A rule applied to runs of pixels.
template <typename Rule>
struct Loops {
  static constexpr Arithmetic kArithmetic = Rule::kArithmetic;
  using Pixel = typename Rule::Pixel;
  using Cell = typename Rule::Cell;

  static void load(const Pixel* pixels, std::int64_t count, Cell* cells) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) cells[i] = Rule::widen(pixels[i]);
  }

  static void store(const Cell* cells, std::int64_t count, Pixel* pixels) {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) pixels[i] = Rule::narrow(cells[i]);
  }

  /// One round in place over whole rows. Each result replaces its upper neighbour, which nothing reads again.
  /// The ends of a row take a neighbour from the wrong row, which spoils only the halo.
  static void smooth(Cell* cells, std::int64_t count, std::int64_t pitch) {
    const Cell* centre = cells + pitch;
    const Cell* below = centre + pitch;
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) {
      cells[i] = Rule::average(centre[i - 1], cells[i], centre[i], centre[i + 1], below[i]);
    }
  }
};

#if defined(__x86_64__)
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
    widen_with_f16c({pixels, pixels + count}, cells);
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
#endif

}  // namespace gtune::smooth
