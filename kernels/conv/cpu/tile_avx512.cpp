#include "kernels/conv/cpu/tile_loops.hpp"

namespace gtune::conv::cpu {
namespace {

template <class Pixel>
struct Avx512 {
  using Vector = __m512;
  static constexpr int kCount = 16;
  /// GCC 12 warns of uninitialised values inside the intrinsics that take no mask.
  static constexpr __mmask16 kAll = 0xFFFF;

  static Vector splat(float value) { return _mm512_set1_ps(value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }

  static Vector widen(const std::byte* pixels) {
    if constexpr (sizeof(Pixel) == 1) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(pixels));
      return _mm512_maskz_cvtepi32_ps(kAll, _mm512_maskz_cvtepu8_epi32(kAll, bytes));
    } else if constexpr (sizeof(Pixel) == 2) {
      return _mm512_maskz_cvtph_ps(kAll, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(pixels)));
    } else {
      return _mm512_loadu_ps(pixels);
    }
  }

  template <int Vectors>
  static void narrow(const Vector (&sums)[Vectors], std::byte* pixels) {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v, pixels += kCount * sizeof(Pixel)) {
      if constexpr (sizeof(Pixel) == 1) {
        // The maximum turns NaN into 0, and both conversions saturate.
        const Vector sum = _mm512_add_ps(_mm512_maskz_max_ps(kAll, sums[v], splat(0)), splat(kJustBelowHalf));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(pixels),
                         _mm512_maskz_cvtusepi32_epi8(kAll, _mm512_maskz_cvttps_epu32(kAll, sum)));
      } else if constexpr (sizeof(Pixel) == 2) {
        _mm256_storeu_si256(reinterpret_cast<__m256i*>(pixels),
                            _mm512_maskz_cvtps_ph(kAll, sums[v], _MM_FROUND_TO_NEAREST_INT));
      } else {
        _mm512_storeu_ps(pixels, sums[v]);
      }
    }
  }
};

template <>
struct Avx512<double> {
  using Vector = __m512d;
  static constexpr int kCount = 8;

  static Vector splat(double value) { return _mm512_set1_pd(value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm512_fmadd_pd(a, b, c); }
  static Vector widen(const std::byte* pixels) { return _mm512_loadu_pd(pixels); }
  template <int Vectors>
  static void narrow(const Vector (&sums)[Vectors], std::byte* pixels) {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v) _mm512_storeu_pd(pixels + v * sizeof(Vector), sums[v]);
  }
};

}  // namespace

TileKernel avx512_kernel(ElementType type) { return kernel_with<Avx512>(type); }

}  // namespace gtune::conv::cpu
