// Buffers whose element type is known only at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

using Bytes = std::vector<std::byte>;

/// What a buffer holds: pixels of some precision, counts and sums that outgrow a pixel, or a user's data.
class ElementType {
 public:
  enum Kind : std::uint8_t { kU8, kF16, kF32, kF64, kU32, kU64, kU16, kI8, kI16, kI32, kI64, kBF16 };

  // NOLINTBEGIN(google-explicit-constructor): every precision is an element type
  constexpr ElementType(Kind kind) : kind_{kind} {}
  constexpr ElementType(Precision precision) : kind_{static_cast<Kind>(precision)} {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  [[nodiscard]] constexpr bool is_integer() const { return kind_ == kU8 || (kind_ >= kU32 && kind_ <= kI64); }
  [[nodiscard]] constexpr bool is_signed() const { return !is_integer() || kind_ >= kI8; }
  bool operator==(const ElementType&) const = default;

 private:
  Kind kind_;
};

constexpr std::size_t element_bytes(ElementType type) {
  return std::array<std::size_t, 12>{1, 2, 4, 8, 4, 8, 2, 1, 2, 4, 8, 2}.at(type.kind());
}

double element_at(const std::byte* data, ElementType type, std::size_t index);
/// Rounds as `convert` does.
void set_element(std::byte* data, ElementType type, std::size_t index, double value);

/// Uniform over [0, 1), at any position of the seed's sequence, so that threads can fill one buffer.
double random_unit(std::uint64_t seed, std::uint64_t position);

/// To the nearest value that `to` can hold; u8 saturates.
Bytes convert(std::span<const std::byte> data, ElementType from, ElementType to);

/// Over 0..255 in bands for u8, uniform over [0, 1] otherwise. A longer buffer begins as a shorter one does.
Bytes random_elements(ElementType type, std::size_t count, std::uint64_t seed);

/// The largest finite magnitude.
double largest_magnitude(std::span<const std::byte> data, ElementType type);

}  // namespace gtune
