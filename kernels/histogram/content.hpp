#pragma once

#include <cstdint>

namespace gtune::histogram {

/// What images look like. It changes how often threads meet at a bin, and so which kernel is fastest.
enum class Content : std::uint8_t { kNoise, kFlat, kPhoto };

}  // namespace gtune::histogram
