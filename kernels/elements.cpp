#include "kernels/elements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/errors.hpp"
#include "kernels/common/half.hpp"
#include "kernels/common/number_types.hpp"

namespace gtune {
namespace {

template <class T>
T load(const std::byte* data, std::size_t index) {
  T value{};
  std::memcpy(&value, data + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store(std::byte* data, std::size_t index, T value) {
  std::memcpy(data + index * sizeof(T), &value, sizeof(T));
}

/// SplitMix64.
std::uint64_t random_bits(std::uint64_t seed, std::uint64_t position) {
  std::uint64_t bits = seed * 0xd1342543de82ef95U + (position + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31U;
}

/// Alternates runs of uniform, dark and bright noise. The runs grow longer, so that an image of any width
/// gets bands of about 30 rows. Uniform noise alone hides mistakes: rounding stops its smoothing within 70
/// rounds, and a saturating sum flattens it at once.
double banded_byte(double unit, std::size_t position) {
  const auto band = static_cast<std::size_t>(std::sqrt(static_cast<double>(position))) / 16 % 3;
  return band == 0 ? std::floor(unit * 256) : std::floor(unit * 32) + (band == 1 ? 0 : 224);
}

/// A long double holds every 64-bit integer.
long double exact_element_at(const std::byte* data, ElementType type, std::size_t index) {
  if (type == ElementType::kU64) return load<std::uint64_t>(data, index);
  return type == ElementType::kI64 ? static_cast<long double>(load<std::int64_t>(data, index))
                                   : element_at(data, type, index);
}

void set_integer(std::byte* data, ElementType type, std::size_t index, long double value) {
  if (value != std::floor(value))
    throw InputError{fmt::format("{} is not an integer", static_cast<double>(value))};
  const int digits =
      type == ElementType::kBool ? 1 : static_cast<int>(8 * element_bytes(type)) - (is_signed(type) ? 1 : 0);
  const long double above = std::ldexp(1.0L, digits);
  if (value >= above || value < (is_signed(type) ? -above : 0))
    throw InputError{fmt::format("{:.0f} does not fit in {}", value, name(type))};
  if (type == ElementType::kU64) return store(data, index, static_cast<std::uint64_t>(value));
  if (type == ElementType::kI64) return store(data, index, static_cast<std::int64_t>(value));
  set_element(data, type, index, static_cast<double>(value));
}

}  // namespace

void set_element(std::byte* data, ElementType type, std::size_t index, double value) {
  const ElementType scalar = scalar_type(type);
  if (scalar == ElementType::kU8)
    return store(data, index, static_cast<std::uint8_t>(value > 0 ? std::lround(std::min(value, 255.0)) : 0));
  if (scalar == ElementType::kF16) return store(data, index, to_half(value));
  if (scalar == ElementType::kBF16) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return store(data, index, static_cast<std::uint16_t>((bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U));
  }
  with_number_type(scalar, [&]<class Number>(Number) { store(data, index, static_cast<Number>(value)); });
}

double random_unit(std::uint64_t seed, std::uint64_t position) {
  return static_cast<double>(random_bits(seed, position) >> 11U) * 0x1p-53;
}

double element_at(const std::byte* data, ElementType type, std::size_t index) {
  if (type == ElementType::kF16) return to_double(load<Half>(data, index));
  if (type == ElementType::kBF16)
    return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(data, index)} << 16U);
  double value = 0;
  with_number_type(scalar_type(type),
                   [&]<class Number>(Number) { value = static_cast<double>(load<Number>(data, index)); });
  return value;
}

Bytes convert(std::span<const std::byte> data, ElementType from, ElementType to) {
  const std::size_t count = data.size() / element_bytes(from);
  Bytes result(count * element_bytes(to));
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) set_element(result.data(), to, i, element_at(data.data(), from, i));
  return result;
}

Bytes convert_exactly(std::span<const std::byte> data, ElementType from, ElementType to) {
  if (from == to) return {data.begin(), data.end()};
  if (is_complex(from) && !is_complex(to))
    throw InputError{fmt::format("it is complex, and {} is not", name(to))};
  const std::size_t count = data.size() / element_bytes(from);
  const std::size_t parts_from = is_complex(from) ? 2 : 1;
  const std::size_t parts_to = is_complex(to) ? 2 : 1;
  Bytes result(count * element_bytes(to));
  for (std::size_t i = 0; i < count * parts_from; ++i) {
    if (is_integer(to)) {
      set_integer(result.data(), to, i, exact_element_at(data.data(), from, i));
    } else {
      const double value = element_at(data.data(), from, i);
      const std::size_t place = i * parts_to / parts_from;
      set_element(result.data(), to, place, value);
      if (std::isfinite(value) && !std::isfinite(element_at(result.data(), to, place)))
        throw InputError{fmt::format("{} does not fit in {}", value, name(to))};
    }
  }
  return result;
}

Bytes random_elements(ElementType type, std::size_t count, std::uint64_t seed) {
  Bytes result(count * element_bytes(type));
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) {
    const double unit = random_unit(seed, i);
    set_element(result.data(), type, i, type == ElementType::kU8 ? banded_byte(unit, i) : unit);
  }
  return result;
}

double largest_magnitude(std::span<const std::byte> data, ElementType type) {
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (std::size_t i = 0; i < data.size() / element_bytes(type); ++i) {
    const double magnitude = std::abs(element_at(data.data(), type, i));
    if (std::isfinite(magnitude)) largest = std::max(largest, magnitude);
  }
  return largest;
}

}  // namespace gtune
