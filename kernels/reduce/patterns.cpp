// Test data that shows a single lost pixel.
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

}  // namespace gtune::reduce
