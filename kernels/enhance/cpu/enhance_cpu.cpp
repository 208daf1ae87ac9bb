#include "kernels/enhance/cpu/enhance_cpu.hpp"

#include "kernels/common/cpu_loops.hpp"
#include "kernels/histogram/cpu/histogram_cpu.hpp"

namespace gtune::enhance {
namespace {

constexpr std::int64_t kGroupBytesPerThread = 256 << 10;
/// Fewer pixels do not pay for waking a thread.
constexpr std::int64_t kPixelsForThread = 1 << 16;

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

class CpuEnhancer {
 public:
  CpuEnhancer(const Problem& problem, const smooth::CpuConfig& config)
      : problem_{problem},
        threads_{config.threads},
        group_{std::max<std::int64_t>(
            threads_ * kGroupBytesPerThread / (problem.pixels() + histogram::kTableBytes), 1)},
        counts_(group_) {
    const auto convolution = convolution_of(problem);
    pass_ = convolution ? conv::cpu_job_of(*convolution, {.threads = threads_})
                        : smooth::cpu_job_of(smoothing_of(problem), config);
    passes_ = convolution ? problem.chain.rounds : std::min(problem.chain.rounds, 1);
    if (passes_ > 1) between_passes_.resize(group_ * problem.pixels());
  }

  void run(const std::byte* in, std::byte* out, std::int64_t frames) {
    for (std::int64_t first = 0; first < frames; first += group_) {
      const std::int64_t count = std::min(group_, frames - first);
      const std::byte* from = in + first * problem_.pixels();
      std::byte* results = out + first * problem_.pixels();
      for (int left = passes_; left > 0; --left) {
        std::byte* to = left % 2 == 1 ? results : between_passes_.data();
        pass_({{from}, {to}}, count);
        from = to;
      }
      map(reinterpret_cast<const std::uint8_t*>(from), reinterpret_cast<std::uint8_t*>(results), count);
    }
  }

 private:
  void map(const std::uint8_t* in, std::uint8_t* out, std::int64_t frames) {
    const std::int64_t pixels = problem_.pixels();
    if (problem_.needs_histogram())
      histogram::count_on_cpu({.threads = threads_}, in, pixels, frames,
                              reinterpret_cast<std::uint32_t*>(counts_.data()));

    const std::int64_t pieces = std::clamp<std::int64_t>(pixels / kPixelsForThread, 1, threads_);
#pragma omp parallel for num_threads(threads_) if (frames * (pixels + kBins) >= 2 * kPixelsForThread)
    for (std::int64_t index = 0; index < frames * pieces; ++index) {
      const std::int64_t begin = pixels * index / pieces;
      const std::int64_t end = pixels * (index + 1) / pieces;
      look_up(instructions_, table_of(problem_.chain.curve, counts_[index / pieces]), in + begin, out + begin,
              end - begin);
    }
  }

  Problem problem_;
  int threads_;
  InstructionSet instructions_ = usable_instruction_sets().back();
  std::int64_t group_;  ///< The frames that pass through the steps together, and so stay in cache.
  CpuWork pass_;        ///< One round by conv, or all rounds by smooth.
  int passes_ = 0;
  std::vector<std::byte> between_passes_;
  std::vector<Counts> counts_;
};

}  // namespace

void look_up([[maybe_unused]] InstructionSet instructions, const Table& table, const std::uint8_t* in,
             std::uint8_t* out, std::int64_t pixels) {
  std::int64_t done = 0;
#if defined(__x86_64__)
  if (instructions != InstructionSet::kBaseline) done = look_up_avx2(table, in, out, pixels);
#endif
  for (; done < pixels; ++done) out[done] = table[in[done]];
}

CpuWork cpu_job_of(const Problem& problem, const smooth::CpuConfig& config) {
  return running<CpuEnhancer>(problem, config);
}

}  // namespace gtune::enhance
