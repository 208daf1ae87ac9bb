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

/// `element_at` and `set_element` take a scalar type.
double element_at(const std::byte* data, ElementType type, std::size_t index);
/// Rounds as `convert` does.
void set_element(std::byte* data, ElementType type, std::size_t index, double value);

/// Uniform over [0, 1), at any position of the seed's sequence, so that threads can fill one buffer.
double random_unit(std::uint64_t seed, std::uint64_t position);

/// Rounds to the nearest value that `to` can hold; u8 saturates.
Bytes convert(std::span<const std::byte> data, ElementType from, ElementType to);

/// Converts between any two types. Floats are rounded. Throws InputError for a value that an integer type
/// cannot hold, and for a complex value if `to` is real.
Bytes convert_exactly(std::span<const std::byte> data, ElementType from, ElementType to);

/// Values cover 0..255 in bands for u8, and are uniform over [0, 1] otherwise. With the same seed, a shorter
/// buffer is a prefix of a longer one.
Bytes random_elements(ElementType type, std::size_t count, std::uint64_t seed);

/// The largest finite magnitude.
double largest_magnitude(std::span<const std::byte> data, ElementType type);

}  // namespace gtune
