#include "kernels/elements.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/common/half.hpp"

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

/// Runs of plain, dark and bright noise in turn. They lengthen, so that an image of any width gets bands of
/// some 30 rows. Plain noise alone hides mistakes: rounding brings its smoothing to a halt within 70 rounds,
/// and a saturating sum flattens it at once.
double banded_byte(double unit, std::size_t position) {
  const auto band = static_cast<std::size_t>(std::sqrt(static_cast<double>(position))) / 16 % 3;
  return band == 0 ? std::floor(unit * 256) : std::floor(unit * 32) + (band == 1 ? 0 : 224);
}

}  // namespace

void set_element(std::byte* data, ElementType type, std::size_t index, double value) {
  switch (scalar_type(type)) {
    case ElementType::kU8:
      return store(data, index,
                   static_cast<std::uint8_t>(value > 0 ? std::lround(std::min(value, 255.0)) : 0));
    case ElementType::kF16:
      return store(data, index, to_half(value));
    case ElementType::kF32:
      return store(data, index, static_cast<float>(value));
    case ElementType::kU32:
      return store(data, index, static_cast<std::uint32_t>(value));
    case ElementType::kU64:
      return store(data, index, static_cast<std::uint64_t>(value));
    case ElementType::kU16:
      return store(data, index, static_cast<std::uint16_t>(value));
    case ElementType::kI8:
      return store(data, index, static_cast<std::int8_t>(value));
    case ElementType::kI16:
      return store(data, index, static_cast<std::int16_t>(value));
    case ElementType::kI32:
      return store(data, index, static_cast<std::int32_t>(value));
    case ElementType::kI64:
      return store(data, index, static_cast<std::int64_t>(value));
    case ElementType::kBF16: {
      const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
      return store(data, index, static_cast<std::uint16_t>((bits + 0x7fffU + (bits >> 16U & 1U)) >> 16U));
    }
    default:
      return store(data, index, value);
  }
}

double random_unit(std::uint64_t seed, std::uint64_t position) {
  return static_cast<double>(random_bits(seed, position) >> 11U) * 0x1p-53;
}

double element_at(const std::byte* data, ElementType type, std::size_t index) {
  switch (scalar_type(type)) {
    case ElementType::kU8:
      return load<std::uint8_t>(data, index);
    case ElementType::kF16:
      return to_double(load<Half>(data, index));
    case ElementType::kF32:
      return load<float>(data, index);
    case ElementType::kU32:
      return load<std::uint32_t>(data, index);
    case ElementType::kU64:
      return static_cast<double>(load<std::uint64_t>(data, index));
    case ElementType::kU16:
      return load<std::uint16_t>(data, index);
    case ElementType::kI8:
      return load<std::int8_t>(data, index);
    case ElementType::kI16:
      return load<std::int16_t>(data, index);
    case ElementType::kI32:
      return load<std::int32_t>(data, index);
    case ElementType::kI64:
      return static_cast<double>(load<std::int64_t>(data, index));
    case ElementType::kBF16:
      return std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(data, index)} << 16U);
    default:
      return load<double>(data, index);
  }
}

Bytes convert(std::span<const std::byte> data, ElementType from, ElementType to) {
  const std::size_t count = data.size() / element_bytes(from);
  Bytes result(count * element_bytes(to));
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) set_element(result.data(), to, i, element_at(data.data(), from, i));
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
