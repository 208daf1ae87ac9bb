// Buffers whose element type is known only at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

using Bytes = std::vector<std::byte>;

double element_at(const std::byte* data, Precision type, std::size_t index);

/// To the nearest value that `to` can hold; u8 saturates.
Bytes convert(std::span<const std::byte> data, Precision from, Precision to);

/// Over 0..255 in bands for u8, uniform over [0, 1] otherwise. A longer buffer begins as a shorter one does.
Bytes random_elements(Precision type, std::size_t count, std::uint64_t seed);

/// The largest finite magnitude.
double largest_magnitude(std::span<const std::byte> data, Precision type);

}  // namespace gtune
