#pragma once

#include "kernels/smooth/cuda/arithmetic.cuh"
#include "kernels/smooth/cuda/shared_copy.cuh"

namespace gtune::smooth {

/// One round on a tile whose own edges wrap around. Each thread walks down its share of a column.
template <class A>
GTUNE_DEVICE void smooth_tile(const typename A::Pixel* from, typename A::Pixel* to, int width, int height) {
  const int share = divide_up(height, threads_y());
  const int top = thread_y() * share;
  const int bottom = smaller(top + share, height);
  if (top >= height) return;
  for (int x = thread_x(); x < width; x += threads_x()) {
    const int left = before(x, width);
    const int right = after(x, width);
    auto up = from[before(top, height) * width + x];
    auto centre = from[top * width + x];
    for (int y = top; y < bottom; ++y) {
      const auto down = from[after(y, height) * width + x];
      to[y * width + x] = A::mean(centre, from[y * width + left], from[y * width + right], up, down);
      up = centre;
      centre = down;
    }
  }
}

/// All of a pass's rounds between two tiles in shared memory. What wraps around a tile's edge spoils one more
/// pixel of the halo each round. When the tile is the whole image, the wrap is the image's and needs no halo.
template <class A>
__global__ void shared_fused(const typename A::Pixel* __restrict__ in, typename A::Pixel* __restrict__ out,
                             Pass pass) {
  auto* current = shared_memory<typename A::Pixel>();
  auto* next = current + pass.tile_width * pass.tile_height;
  const int inner_width = pass.tile_width - 2 * pass.halo;
  const int inner_height = pass.tile_height - 2 * pass.halo;
  const int left = block_column() * inner_width;
  const int top = block_row(pass) * inner_height;
  load_tile(current, image_of_block(in, pass), left - pass.halo, top - pass.halo, pass);

  for (int round = 0; round < pass.rounds; ++round) {
    smooth_tile<A>(current, next, pass.tile_width, pass.tile_height);
    sync_block();
    auto* finished = next;
    next = current;
    current = finished;
  }

  out = row_of(image_of_block(out, pass), top, pass) + left;
  current += pass.halo * pass.tile_width + pass.halo;
  for (int y = thread_y(); y < smaller(inner_height, pass.height - top); y += threads_y()) {
    for (int x = thread_x(); x < smaller(inner_width, pass.width - left); x += threads_x()) {
      row_of(out, y, pass)[x] = current[y * pass.tile_width + x];
    }
  }
}

}  // namespace gtune::smooth
