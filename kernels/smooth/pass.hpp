// What the host and smooth's kernels must agree on.
#pragma once

#include "kernels/common/portable.hpp"

namespace gtune::smooth {

/// One trip through memory. Every kernel takes (in, out, Pass), and finds its image by blockIdx.z.
struct Pass {
  int width;
  int height;
  int rounds;
  int halo;        ///< Columns on either side of a tile that it reads but does not write.
  int tile_width;  ///< The width and the height include the halo.
  int tile_height;
  int first_block_row;  ///< Added to blockIdx.y, which ends at 65535.
  int prefetch_rows;    ///< How many rows ahead of its loads a strip prefetches into L2, or 0.
  double scale;         ///< 5 to the power of -rounds.
  float scale_f32;      ///< The same in f32, because a GPU converts a double slowly.
};

/// The most rounds that the register variants fuse. Sums of floats grow fivefold in each of them.
constexpr int kMaxDepth = 16;

/// The largest block in which each thread's patch of this many bytes still fits in registers.
GTUNE_ANYWHERE constexpr int max_patch_threads(int patch_bytes) {
  if (patch_bytes <= 96) return 1024;
  if (patch_bytes <= 192) return 768;
  return patch_bytes <= 352 ? 512 : 256;
}

constexpr int kMaxStripThreads = 256;

}  // namespace gtune::smooth
