#pragma once

#include <cstdint>

namespace gtune::histogram {

/// What the images look like. This changes how often threads contend for a bin, and so which kernel is
/// fastest.
enum class Content : std::uint8_t { kNoise, kFlat, kPhoto };

}  // namespace gtune::histogram
