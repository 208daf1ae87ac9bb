#pragma once

#include <tuple>

#include "kernels/common/cpu_loops.hpp"
#include "kernels/conv/problem.hpp"

namespace gtune::conv::cpu {

constexpr std::int64_t kOutside = -1;

/// Maps any `index` to the row or column that the border puts there, or to kOutside for a zero border.
inline std::int64_t source_index(Border border, std::int64_t index, std::int64_t size) {
  if (index >= 0 && index < size) return index;
  if (border == Border::kZero) return kOutside;
  if (border == Border::kReplicate) return index < 0 ? 0 : size - 1;
  const std::int64_t period = border == Border::kWrap ? size : 2 * size;
  const std::int64_t phase = (index % period + period) % period;
  return phase < size ? phase : period - 1 - phase;
}

/// A flipped filter, whose taps lie in the same order as their pixels. It holds them in f32 and in f64.
struct Stencil {
  int width = 0;
  int height = 0;
  std::tuple<std::vector<float>, std::vector<double>> taps;
};

/// What all tiles of a problem share.
struct Sweep {
  std::int64_t image_width = 0;
  std::int64_t image_height = 0;
  Border border = Border::kZero;
  Stencil first;           ///< Applied to each row as it is loaded. It is empty unless there are two passes.
  Stencil last;            ///< Produces the output pixels.
  std::int64_t pitch = 0;  ///< Numbers in a row of a workspace: the widest tile, its halo and a spare vector.
};

/// A rectangle of one image.
struct Tile {
  const std::byte* in = nullptr;  ///< The whole image, as is `out`.
  std::byte* out = nullptr;
  std::int64_t left = 0;
  std::int64_t top = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
};

/// The vectors of one row whose sums are in registers at once. Two such rows, two taps and the pixels take 15
/// of AVX2's 16 registers.
constexpr int kBlockVectors = 6;

/// Counts the rows that two output rows read, plus two that wait for the first pass.
constexpr std::int64_t workspace_rows(int filter_height) { return filter_height + 3; }

/// `workspace` is aligned to kLineBytes.
using TileKernel = void (*)(const Sweep& sweep, const Tile& tile, std::byte* workspace);

#if defined(__x86_64__)
TileKernel avx2_kernel(ElementType type);
TileKernel avx512_kernel(ElementType type);
#endif

}  // namespace gtune::conv::cpu
