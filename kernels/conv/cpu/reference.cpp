#include "kernels/conv/cpu/conv_cpu.hpp"
#include "kernels/conv/cpu/tile.hpp"
#include "kernels/conv/factors.hpp"

// Without the processor's own instruction, each fused multiply-add is a call into the C library.
#if defined(__x86_64__)
#define GTUNE_WITH_FMA [[gnu::target_clones("avx512f", "fma", "default")]]
#else
#define GTUNE_WITH_FMA
#endif

namespace gtune::conv {
namespace {

using namespace cpu;

/// The number of sums that stay in registers while one row of taps is applied.
constexpr std::int64_t kRun = 32;
/// Below this many multiply-adds, waking threads costs more than they save.
constexpr double kParallelWork = 1 << 20;

/// Adds one row of a filter to `count` sums, which is a multiple of kRun. The last tap multiplies the first
/// pixel.
template <class Real>
[[gnu::always_inline]] inline void add_taps(const double* taps, int width, const Real* padded,
                                            std::int64_t count, Real* sums) {
  for (std::int64_t x = 0; x < count; x += kRun) {
    std::array<Real, kRun> run;
    std::copy_n(sums + x, kRun, run.begin());
    for (int j = 0; j < width; ++j) {
      const auto tap = static_cast<Real>(taps[width - 1 - j]);
      for (std::int64_t i = 0; i < kRun; ++i) run[i] = std::fma(tap, padded[x + j + i], run[i]);
    }
    std::copy_n(run.begin(), kRun, sums + x);
  }
}

GTUNE_WITH_FMA void add_row(const double* taps, int width, const float* padded, std::int64_t count,
                            float* sums) {
  add_taps(taps, width, padded, count, sums);
}
GTUNE_WITH_FMA void add_row(const double* taps, int width, const double* padded, std::int64_t count,
                            double* sums) {
  add_taps(taps, width, padded, count, sums);
}

/// Reads row `y` of an image, with the border that the filter reaches on both sides.
template <class Pixel, class Real>
void pad_row(const Problem& problem, const std::byte* image, std::int64_t y, std::vector<Real>& padded) {
  const std::int64_t source_y = source_index(problem.border, y, problem.height);
  if (source_y == kOutside) return std::fill(padded.begin(), padded.end(), Real{0});
  const std::byte* row = image + source_y * problem.width * sizeof(Pixel);
  Real* inside = padded.data() + reach_back(problem.filter.width);
  for (std::int64_t x = 0; x < problem.width; ++x)
    inside[x] = static_cast<Real>(load_pixel<Pixel>(row + x * sizeof(Pixel)));
  const auto extend = [&](std::int64_t x) {
    const std::int64_t source_x = source_index(problem.border, x, problem.width);
    inside[x] = source_x == kOutside ? 0 : inside[source_x];
  };
  for (int x = -reach_back(problem.filter.width); x < 0; ++x) extend(x);
  for (int x = 0; x < problem.filter.width / 2; ++x) extend(problem.width + x);
}

template <class Real>
void convolve(const Problem& problem, ElementType out_type, std::int64_t images, const std::byte* in,
              std::byte* out) {
  const Filter& filter = problem.filter;
  const std::int64_t rows = images * problem.height;
  const std::int64_t count = divide_up<std::int64_t>(problem.width, kRun) * kRun;
#pragma omp parallel if (static_cast<double>(rows * count) * static_cast<double>(filter.taps.size()) >= \
                             kParallelWork)
  {
    std::vector<Real> padded(count + filter.width - 1);
    std::vector<Real> sums;
#pragma omp for
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::byte* image = in + row / problem.height * image_bytes(problem);
      sums.assign(count, 0);
      for (int i = filter.height - 1; i >= 0; --i) {
        const std::int64_t y = row % problem.height + filter.height / 2 - i;
        with_pixel(problem.type, [&]<class Pixel>(Pixel) { pad_row<Pixel>(problem, image, y, padded); });
        add_row(&filter.taps[i * filter.width], filter.width, padded.data(), count, sums.data());
      }
      with_pixel(out_type, [&]<class Pixel>(Pixel) {
        std::byte* pixels = out + row * problem.width * sizeof(Pixel);
        for (std::int64_t x = 0; x < problem.width; ++x)
          store_pixel<Pixel>(sums[x], pixels + x * sizeof(Pixel));
      });
    }
  }
}

}  // namespace

void reference(const Problem& problem, std::int64_t images, const std::byte* in, std::byte* out) {
  convolve<double>(problem, problem.type, images, in, out);
}

void ordered_reference(const Problem& problem, bool factored, std::int64_t images, const std::byte* in,
                       std::byte* out) {
  const bool is_wide = problem.type == ElementType::kF64;
  const auto pass = is_wide ? convolve<double> : convolve<float>;
  const auto factors = factored ? factors_of(problem.filter, problem.type) : std::nullopt;
  if (!factors) return pass(problem, problem.type, images, in, out);

  const Problem across{problem.type, problem.width, problem.height, factors->row, problem.border};
  const Problem down{is_wide ? ElementType::kF64 : ElementType::kF32, problem.width, problem.height,
                     factors->column, problem.border};
  std::vector<std::byte> sums(image_bytes(down) * images);
  pass(across, down.type, images, in, sums.data());
  pass(down, problem.type, images, sums.data(), out);
}

}  // namespace gtune::conv
