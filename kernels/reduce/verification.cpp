// Test data that shows a single lost pixel, and the reference that gives its answers.
#include "kernels/reduce/family.hpp"

#include <cmath>
#include <limits>

namespace gtune::reduce {
namespace {

/// Integers from 1 to 15, with either sign unless they are bytes. The signs keep any partial sum near the
/// square root of its count, so that it is exact in f32.
Bytes small_numbers(const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
  const auto count = static_cast<std::size_t>(spec.elements() * items);
  Bytes data(count * element_bytes(spec.type));
  const bool has_sign = spec.type != ElementType::kU8;
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) {
    const int draw = static_cast<int>(random_unit(seed, i) * 30);
    set_element(data.data(), spec.type, i, (draw % 15 + 1) * (has_sign && draw >= 15 ? -1 : 1));
  }
  return data;
}

/// The first and last pixels are large, so that a lost head or tail cannot cancel out.
Bytes numbers_to_sum(const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
  Bytes data = small_numbers(spec, items, seed);
  for (std::int64_t item = 0; item < items; ++item) {
    set_element(data.data(), spec.type, item * spec.elements(), 1021);
    set_element(data.data(), spec.type, (item + 1) * spec.elements() - 1, 2039);
  }
  return data;
}

enum class End : std::uint8_t { kFirst, kLast };

/// The first item has the value at this end, the second at the other end, and the rest at random places.
std::int64_t injected_at(std::int64_t item, std::int64_t length, End end, std::uint64_t seed) {
  if (item < 2) return (item == 0) == (end == End::kFirst) ? 0 : length - 1;
  return static_cast<std::int64_t>(random_unit(~seed, item) * static_cast<double>(length));
}

/// Each item has one of the values, in turn, among small numbers.
Pattern injected(std::string name, End end, const std::vector<double>& values, double byte) {
  return {std::move(name),
          [=](const BufferSpec& spec, std::int64_t items, std::uint64_t seed) {
            Bytes data = small_numbers(spec, items, seed);
            for (std::int64_t item = 0; item < items; ++item) {
              set_element(data.data(), spec.type,
                          item * spec.elements() + injected_at(item, spec.elements(), end, seed),
                          spec.type == ElementType::kU8 ? byte : values[item % values.size()]);
            }
            return data;
          },
          true};
}

using Wide = long double;

bool is_below(Wide a, Wide b) { return a < b || (a == b && std::signbit(a) && !std::signbit(b)); }

Wide combine(Op op, Wide a, Wide b) {
  if (std::isnan(a) || std::isnan(b)) return std::numeric_limits<Wide>::quiet_NaN();
  if (op == Op::kSum) return a + b;
  return is_below(a, b) == (op == Op::kMin) ? a : b;
}

template <class Read>
Wide fold(Op op, std::int64_t first, std::int64_t end, const Read& read) {
  Wide total = op == Op::kSum ? 0 : read(first);
  for (std::int64_t i = first; i < end; ++i) total = combine(op, total, read(i));
  return total;
}

}  // namespace

std::vector<Pattern> patterns_for(Op op) {
  if (op == Op::kSum) return {{"integers", numbers_to_sum, true}, random_pattern()};
  const double way = op == Op::kMax ? 1 : -1;
  const double byte = op == Op::kMax ? 200 : 0;
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  return {injected("injected extremes", End::kLast, {100 * way, 101 * way, 102 * way}, byte),
          injected("NaNs and infinities", End::kFirst, {kNan, -kNan, kInfinity, -kInfinity}, byte),
          random_pattern()};
}

void reference(const Problem& problem, std::int64_t images, const std::byte* in, std::byte* out) {
  // Images are split into runs, so that threads can share one huge image.
  constexpr std::int64_t kRun = 1 << 16;
  const std::int64_t runs = divide_up(problem.length, kRun);
  std::vector<Wide> totals(static_cast<std::size_t>(images * runs));
#pragma omp parallel for
  for (std::int64_t run = 0; run < images * runs; ++run) {
    const std::int64_t first = run % runs * kRun;
    const std::byte* image = in + run / runs * image_bytes(problem);
    totals[run] = fold(problem.op, first, std::min(first + kRun, problem.length),
                       [&](std::int64_t i) -> Wide { return element_at(image, problem.pixel, i); });
  }
  for (std::int64_t image = 0; image < images; ++image) {
    const Wide total =
        fold(problem.op, image * runs, (image + 1) * runs, [&](std::int64_t i) { return totals[i]; });
    set_element(out, result_type(problem), image, static_cast<double>(total));
  }
}

}  // namespace gtune::reduce
