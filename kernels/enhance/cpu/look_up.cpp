#include "kernels/enhance/cpu/enhance_cpu.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace gtune::enhance {
namespace {

#if defined(__x86_64__)
// NOLINTBEGIN(portability-simd-intrinsics): the portable loop is in look_up
/// A shuffle looks up one row of 16 entries, and gives 0 for a negative index. The index falls by 16 at each
/// step, so it selects from every row up to its own. Each row is stored as its xor with the previous row, so
/// the earlier rows cancel. Returns the number of pixels that it mapped.
__attribute__((target("avx2"))) std::int64_t look_up_avx2(const Table& table, const std::uint8_t* in,
                                                          std::uint8_t* out, std::int64_t pixels) {
  constexpr int kRowsInHalf = 8;
  constexpr std::int64_t kStep = sizeof(__m256i);
  const auto* rows = reinterpret_cast<const __m128i*>(table.data());
  __m256i changes[2 * kRowsInHalf];
  for (int row = 0; row < 2 * kRowsInHalf; ++row) {
    const __m128i before = row % kRowsInHalf == 0 ? _mm_setzero_si128() : _mm_loadu_si128(rows + row - 1);
    changes[row] = _mm256_broadcastsi128_si256(_mm_loadu_si128(rows + row) ^ before);
  }

  std::int64_t done = 0;
  for (; done + kStep <= pixels; done += kStep) {
    const __m256i levels = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + done));
    __m256i index = levels & _mm256_set1_epi8(0x7f);
    __m256i dark = _mm256_setzero_si256();
    __m256i bright = dark;
    for (int row = 0; row < kRowsInHalf; ++row) {
      dark ^= _mm256_shuffle_epi8(changes[row], index);
      bright ^= _mm256_shuffle_epi8(changes[kRowsInHalf + row], index);
      index = _mm256_subs_epi8(index, _mm256_set1_epi8(16));
    }
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + done), _mm256_blendv_epi8(dark, bright, levels));
  }
  return done;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace

void look_up([[maybe_unused]] InstructionSet instructions, const Table& table, const std::uint8_t* in,
             std::uint8_t* out, std::int64_t pixels) {
  std::int64_t done = 0;
#if defined(__x86_64__)
  if (instructions != InstructionSet::kBaseline) done = look_up_avx2(table, in, out, pixels);
#endif
  for (; done < pixels; ++done) out[done] = table[in[done]];
}

}  // namespace gtune::enhance
