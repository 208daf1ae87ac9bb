// What the library of a user's kernel is asked to compute. All throw Error.
#pragma once

#include <tuple>

#include "kernels/library/arrays.hpp"

namespace gtune::library {

/// The caller's contents for a `__constant__` or `__device__` variable.
struct Constant {
  ElementType type;
  std::vector<std::byte> bytes;
  std::vector<double> numbers;  ///< These take the place of the bytes if the caller's array had another type.
};

/// A C caller has the right type and number of elements.
inline Constant constant_of(const void* data, const Buffer& buffer) {
  if (data == nullptr) throw Error{GTUNE_INVALID_ARGUMENT, std::string{buffer.name} + " is NULL"};
  const auto* bytes = static_cast<const std::byte*>(data);
  return {buffer.type, {bytes, bytes + buffer.bytes()}, {}};
}

inline Constant constant_of(const gtune_value& value, const Buffer& buffer) {
  if (value.data == nullptr) throw Error{GTUNE_WRONG_TYPE, std::string{buffer.name} + " must be an array"};
  Buffer expected = buffer;
  if (!is_complex(buffer.type)) expected.type = type_of(value.layout);
  require_fit(expected, {}, value.layout);
  if (expected.type == buffer.type) return constant_of(value.data, buffer);
  return {buffer.type, {}, numbers_in(value, buffer.name)};
}

inline Buffer checked_buffer(Buffer buffer) {
  constexpr long long kMostElements = 1LL << 36U;
  const bool has_elements = std::ranges::all_of(buffer.shape, [](long long length) { return length >= 1; });
  if (has_elements && product_of(buffer.shape) <= kMostElements) return buffer;
  throw Error{GTUNE_WRONG_SHAPE,
              std::string{buffer.name} + " would not have from 1 to 2^36 elements at this size"};
}

/// `Size` holds the axes and the settings.
template <class Size>
struct LaunchProblem {
  Size size;
  std::vector<Buffer> buffers;  ///< The inputs and outputs.
  std::vector<Constant> constants;
};

}  // namespace gtune::library
