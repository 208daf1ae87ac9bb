#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/runtime/pixel.hpp"

namespace gtune::smooth {

/// The pixel type together with how a round is rounded.
enum class Arithmetic : std::uint8_t { kU8, kMatlabU8, kF16, kF32, kF64 };

/// What to compute for each image. Images are row-major and lie one after another without padding.
struct Problem {
  Arithmetic arithmetic = Arithmetic::kF32;
  int width = 0;
  int height = 0;
  int rounds = 0;
};

using runtime::kMaxSide;
constexpr int kMaxRounds = 1'000'000;

/// A fifth as the sum of two halves. The first alone is 0.024% short, which would darken every round.
constexpr float kHalfFifthHigh = 0x666p-13F;  ///< Bits 0x3266, the half nearest 0.2.
constexpr float kHalfFifthLow = 0x333p-24F;   ///< Bits 0x0333, the half nearest the remainder.

constexpr Arithmetic arithmetic_of(ElementType pixel, bool as_matlab) {
  const Arithmetic by_type[] = {as_matlab ? Arithmetic::kMatlabU8 : Arithmetic::kU8, Arithmetic::kF16,
                                Arithmetic::kF32, Arithmetic::kF64};
  return by_type[static_cast<int>(pixel)];
}

constexpr std::size_t pixel_bytes(Arithmetic arithmetic) {
  if (arithmetic == Arithmetic::kF64) return 8;
  if (arithmetic == Arithmetic::kF32) return 4;
  return arithmetic == Arithmetic::kF16 ? 2 : 1;
}

constexpr std::size_t image_bytes(const Problem& problem) {
  return pixel_bytes(problem.arithmetic) * static_cast<std::size_t>(problem.width) *
         static_cast<std::size_t>(problem.height);
}

}  // namespace gtune::smooth
