#pragma once

#include "kernels/common/cpu_version.hpp"
#include "kernels/smooth/problem.hpp"

namespace gtune::smooth {

/// A rectangle of one image, to be taken through several rounds at once.
struct Tile {
  const std::byte* in = nullptr;  ///< The whole image, as is `out`: the halo wraps around its edges.
  std::byte* out = nullptr;
  std::int64_t image_width = 0;
  std::int64_t image_height = 0;
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t rounds = 0;
};

/// The size of a pixel while it is worked on: u8 widens to 16 bits and f16 to f32.
constexpr std::int64_t cell_bytes(Arithmetic arithmetic) {
  const auto bytes = static_cast<std::int64_t>(pixel_bytes(arithmetic));
  return bytes < 4 ? 2 * bytes : bytes;
}

/// The size of one row of a tile in its workspace, halo included.
constexpr std::int64_t pitch_bytes(Arithmetic arithmetic, std::int64_t width, std::int64_t rounds) {
  return ((width + 2 * rounds) * cell_bytes(arithmetic) + kLineBytes - 1) / kLineBytes * kLineBytes;
}

/// `workspace` is aligned to kLineBytes and holds `height + 2 * rounds` rows of `pitch_bytes`.
using TileKernel = void (*)(const Tile& tile, std::byte* workspace);

[[nodiscard]] TileKernel tile_kernel(Arithmetic arithmetic, InstructionSet instructions);

}  // namespace gtune::smooth
