#pragma once

namespace gtune::smooth {

/// A fifth as the sum of two halves. The first alone is 0.024% short, which would darken every round.
constexpr float kHalfFifthHigh = 0x666p-13F;  ///< Bits 0x3266, the half nearest 0.2.
constexpr float kHalfFifthLow = 0x333p-24F;   ///< Bits 0x0333, the half nearest the remainder.

}  // namespace gtune::smooth
