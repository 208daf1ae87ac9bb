#include "kernels/conv/cpu/tile_loops.hpp"

namespace gtune::conv::cpu {
namespace {

template <class Pixel>
struct Avx2 {
  using Vector = __m256;
  static constexpr int kCount = 8;

  static Vector splat(float value) { return _mm256_set1_ps(value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }

  static Vector widen(const std::byte* pixels) {
    if constexpr (sizeof(Pixel) == 1) {
      return _mm256_cvtepi32_ps(
          _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(pixels))));
    } else if constexpr (sizeof(Pixel) == 2) {
      return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(pixels)));
    } else {
      return _mm256_loadu_ps(reinterpret_cast<const float*>(pixels));
    }
  }

  template <int Vectors>
  static void narrow(const Vector (&sums)[Vectors], std::byte* pixels) {
    if constexpr (sizeof(Pixel) == 1) {
      narrow_to_bytes<0>(sums, pixels);
    } else {
#pragma GCC unroll 16
      for (int v = 0; v < Vectors; ++v, pixels += kCount * sizeof(Pixel)) {
        if constexpr (sizeof(Pixel) == 2) {
          _mm_storeu_si128(reinterpret_cast<__m128i*>(pixels),
                           _mm256_cvtps_ph(sums[v], _MM_FROUND_TO_NEAREST_INT));
        } else {
          _mm256_storeu_ps(reinterpret_cast<float*>(pixels), sums[v]);
        }
      }
    }
  }

 private:
  /// Four vectors at a time. Packing saturates, and works within each half of a register.
  template <int First, int Vectors>
  static void narrow_to_bytes(const Vector (&sums)[Vectors], std::byte* pixels) {
    const auto whole = [&](int v) {
      // NaN passes through the minimum and becomes the lowest integer.
      const Vector sum = _mm256_min_ps(splat(255), sums[std::min(First + v, Vectors - 1)]);
      return _mm256_cvttps_epi32(_mm256_add_ps(sum, splat(kJustBelowHalf)));
    };
    const __m256i mixed =
        _mm256_packus_epi16(_mm256_packs_epi32(whole(0), whole(1)), _mm256_packs_epi32(whole(2), whole(3)));
    const __m256i bytes = _mm256_permutevar8x32_epi32(mixed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    std::memcpy(pixels + First * kCount, &bytes, std::min(Vectors - First, 4) * kCount);
    if constexpr (First + 4 < Vectors) narrow_to_bytes<First + 4>(sums, pixels);
  }
};

template <>
struct Avx2<double> {
  using Vector = __m256d;
  static constexpr int kCount = 4;

  static Vector splat(double value) { return _mm256_set1_pd(value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm256_fmadd_pd(a, b, c); }
  static Vector widen(const std::byte* pixels) {
    return _mm256_loadu_pd(reinterpret_cast<const double*>(pixels));
  }
  template <int Vectors>
  static void narrow(const Vector (&sums)[Vectors], std::byte* pixels) {
#pragma GCC unroll 16
    for (int v = 0; v < Vectors; ++v)
      _mm256_storeu_pd(reinterpret_cast<double*>(pixels) + v * kCount, sums[v]);
  }
};

}  // namespace

TileKernel avx2_kernel(ElementType type) { return kernel_with<Avx2>(type); }

}  // namespace gtune::conv::cpu
