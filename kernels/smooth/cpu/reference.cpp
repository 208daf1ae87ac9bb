#include "kernels/common/cpu_loops.hpp"
#include "kernels/smooth/cpu/smooth_cpu.hpp"

namespace gtune::smooth {
namespace {

/// Below this many pixels, waking threads costs more than they save.
constexpr std::int64_t kParallelPixels = 1 << 16;

struct Cross {
  double left, up, centre, right, down;
};

template <Arithmetic Kind>
double unchecked_average(const Cross& at) {
  if constexpr (Kind == Arithmetic::kF16) {
    // A double holds each of these sums and products exactly, so each step rounds just once.
    const auto h = [](double value) { return round_to_half(value); };
    const double sum = h(h(h(at.left + at.up) + at.centre) + h(at.right + at.down));
    return h(sum * kHalfFifthHigh + h(sum * kHalfFifthLow));
  }
  const double sum = at.left + at.up + at.centre + at.right + at.down;
  if constexpr (Kind == Arithmetic::kU8) return static_cast<int>((sum + 2) / 5);
  if constexpr (Kind == Arithmetic::kMatlabU8) return static_cast<int>((std::min(sum, 255.0) + 2) / 5);
  return sum / 5;
}

template <Arithmetic Kind>
double average(const Cross& at) {
  const double usual = unchecked_average<Kind>(at);
  if (std::isfinite(usual)) return usual;
  const auto eighth = [](double value) {
    return Kind == Arithmetic::kF16 ? round_to_half(value / 8) : value / 8;
  };
  return 8 * unchecked_average<Kind>(
                 {eighth(at.left), eighth(at.up), eighth(at.centre), eighth(at.right), eighth(at.down)});
}

template <Arithmetic Kind>
void smooth_once(std::int64_t width, std::int64_t height, const double* in, double* out) {
#pragma omp parallel for if (width * height >= kParallelPixels)
  for (std::int64_t y = 0; y < height; ++y) {
    const double* above = in + (y + height - 1) % height * width;
    const double* row = in + y * width;
    const double* below = in + (y + 1) % height * width;
    const auto smooth_pixel = [&](std::int64_t left, std::int64_t x, std::int64_t right) {
      out[y * width + x] = average<Kind>({row[left], above[x], row[x], row[right], below[x]});
    };
    // The compiler vectorises only a loop without a branch, so the rare overflow is corrected afterwards.
    for (std::int64_t x = 1; x < width - 1; ++x) {
      out[y * width + x] = unchecked_average<Kind>({row[x - 1], above[x], row[x], row[x + 1], below[x]});
    }
    for (std::int64_t x = 1; x < width - 1; ++x) {
      if (!std::isfinite(out[y * width + x])) smooth_pixel(x - 1, x, x + 1);
    }
    for (const std::int64_t x : {std::int64_t{0}, width - 1}) {
      smooth_pixel((x + width - 1) % width, x, (x + 1) % width);
    }
  }
}

template <Arithmetic Kind, typename Pixel>
void smooth_batch(const Problem& problem, std::int64_t batch, const std::byte* in, std::byte* out) {
  const std::int64_t pixels = std::int64_t{problem.width} * problem.height;
  // Left uninitialised so that all threads share the cost of touching the pages first.
  auto current = std::make_unique_for_overwrite<double[]>(pixels);  // NOLINT(*-avoid-c-arrays)
  auto next = std::make_unique_for_overwrite<double[]>(pixels);     // NOLINT(*-avoid-c-arrays)
  for (std::int64_t image = 0; image < batch; ++image) {
    const std::int64_t first = image * pixels;
#pragma omp parallel for if (pixels >= kParallelPixels)
    for (std::int64_t i = 0; i < pixels; ++i)
      current[i] = load_pixel<Pixel>(in + (first + i) * sizeof(Pixel));
    for (int round = 0; round < problem.rounds; ++round) {
      smooth_once<Kind>(problem.width, problem.height, current.get(), next.get());
      std::swap(current, next);
    }
#pragma omp parallel for if (pixels >= kParallelPixels)
    for (std::int64_t i = 0; i < pixels; ++i)
      store_pixel<Pixel>(current[i], out + (first + i) * sizeof(Pixel));
  }
}

}  // namespace

void reference(const Problem& problem, std::int64_t batch, const std::byte* in, std::byte* out) {
  if (problem.width <= 0 || problem.height <= 0) return;
  constexpr std::array kByArithmetic{
      smooth_batch<Arithmetic::kU8, std::uint8_t>, smooth_batch<Arithmetic::kMatlabU8, std::uint8_t>,
      smooth_batch<Arithmetic::kF16, Half>, smooth_batch<Arithmetic::kF32, float>,
      smooth_batch<Arithmetic::kF64, double>};
  kByArithmetic.at(static_cast<std::size_t>(problem.arithmetic))(problem, batch, in, out);
}

}  // namespace gtune::smooth
