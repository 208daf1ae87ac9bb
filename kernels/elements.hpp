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

/// These two take a scalar type.
double element_at(const std::byte* data, ElementType type, std::size_t index);
/// Rounds as `convert` does.
void set_element(std::byte* data, ElementType type, std::size_t index, double value);

/// Uniform over [0, 1), at any position of the seed's sequence, so that threads can fill one buffer.
double random_unit(std::uint64_t seed, std::uint64_t position);

/// To the nearest value that `to` can hold; u8 saturates.
Bytes convert(std::span<const std::byte> data, ElementType from, ElementType to);

/// Between any two types. Floats round, but a value that an integer type cannot hold throws InputError, as
/// does a complex one for a real type.
Bytes convert_exactly(std::span<const std::byte> data, ElementType from, ElementType to);

/// Over 0..255 in bands for u8, uniform over [0, 1] otherwise. A longer buffer begins as a shorter one does.
Bytes random_elements(ElementType type, std::size_t count, std::uint64_t seed);

/// The largest finite magnitude.
double largest_magnitude(std::span<const std::byte> data, ElementType type);

}  // namespace gtune
