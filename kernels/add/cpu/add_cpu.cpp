#include "kernels/add/cpu/add_cpu.hpp"

#include "kernels/common/cpu_loops.hpp"

namespace gtune::add {
namespace {

template <class Pixel>
void add_scalars(const Pixel* a, const Pixel* b, Pixel* c, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<Pixel, Half>) {
      c[i] = to_half(to_double(a[i]) + to_double(b[i]));
    } else if constexpr (std::is_same_v<Pixel, std::uint8_t>) {
      c[i] = a[i] + std::min<std::uint8_t>(b[i], 255 - a[i]);
    } else {
      c[i] = a[i] + b[i];
    }
  }
}

#if defined(__x86_64__)
// NOLINTBEGIN(portability-simd-intrinsics): compilers find neither streaming stores nor F16C by themselves
// Each overload adds the 32 bytes at a and b. The loop is bound by memory, so AVX-512 would be no faster.
[[gnu::target("avx2,f16c")]] __m256i vector_sum(const std::uint8_t* a, const std::uint8_t* b) {
  return _mm256_adds_epu8(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(a)),
                          _mm256_loadu_si256(reinterpret_cast<const __m256i*>(b)));
}
[[gnu::target("avx2,f16c")]] __m256 widened(const Half* halves) {
  return _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves)));
}
[[gnu::target("avx2,f16c")]] __m256i vector_sum(const Half* a, const Half* b) {
  return _mm256_set_m128i(_mm256_cvtps_ph(widened(a + 8) + widened(b + 8), _MM_FROUND_TO_NEAREST_INT),
                          _mm256_cvtps_ph(widened(a) + widened(b), _MM_FROUND_TO_NEAREST_INT));
}
[[gnu::target("avx2,f16c")]] __m256i vector_sum(const float* a, const float* b) {
  return _mm256_castps_si256(_mm256_loadu_ps(a) + _mm256_loadu_ps(b));
}
[[gnu::target("avx2,f16c")]] __m256i vector_sum(const double* a, const double* b) {
  return _mm256_castpd_si256(_mm256_loadu_pd(a) + _mm256_loadu_pd(b));
}

template <bool PastCache, class Pixel>
[[gnu::target("avx2,f16c")]] void add_avx2(const Pixel* a, const Pixel* b, Pixel* c, std::size_t count) {
  constexpr std::size_t kWidth = sizeof(__m256i) / sizeof(Pixel);
  std::size_t i = std::min(count, -reinterpret_cast<std::uintptr_t>(c) % kLineBytes / sizeof(Pixel));
  add_scalars(a, b, c, i);
#pragma GCC unroll 4
  for (; i + kWidth <= count; i += kWidth) {
    auto* to = reinterpret_cast<__m256i*>(c + i);
    if constexpr (PastCache) {
      _mm256_stream_si256(to, vector_sum(a + i, b + i));
    } else {
      _mm256_store_si256(to, vector_sum(a + i, b + i));
    }
  }
  if constexpr (PastCache) _mm_sfence();
  add_scalars(a + i, b + i, c + i, count - i);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

template <class Pixel>
void add_pixels(const CpuConfig& config, const runtime::Buffers& data, std::size_t count) {
  auto* loop = add_scalars<Pixel>;
#if defined(__x86_64__)
  if (config.instructions != InstructionSet::kBaseline)
    loop = config.past_cache ? add_avx2<true, Pixel> : add_avx2<false, Pixel>;
#endif
  const auto* a = reinterpret_cast<const Pixel*>(data.inputs[0]);
  const auto* b = reinterpret_cast<const Pixel*>(data.inputs[1]);
  auto* c = reinterpret_cast<Pixel*>(data.outputs[0]);
  constexpr std::size_t kRun = kLineBytes;  // This many pixels fill whole cache lines.
  share_out(config.threads, divide_up(count, kRun), [&](std::size_t first_run, std::size_t end_run) {
    const std::size_t first = first_run * kRun;
    loop(a + first, b + first, c + first, std::min(end_run * kRun, count) - first);
  });
}

}  // namespace

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config) {
  return [=](const runtime::Buffers& data, std::int64_t items) {
    with_pixel(problem.pixel,
               [&]<class Pixel>(Pixel) { add_pixels<Pixel>(config, data, problem.pixels * items); });
  };
}

}  // namespace gtune::add
