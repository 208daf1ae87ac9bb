#pragma once

#include "kernels/common/votes.cuh"
#include "kernels/smooth/cuda/arithmetic.cuh"
#include "kernels/smooth/cuda/shared_copy.cuh"

namespace gtune::smooth {

/// One round on a tile whose own edges wrap around. Each thread walks down its share of a column.
template <class A, bool Checked>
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
      const auto to_left = from[y * width + left];
      const auto to_right = from[y * width + right];
      to[y * width + x] = Checked ? mean<A>(centre, to_left, to_right, up, down)
                                  : A::unchecked_mean(centre, to_left, to_right, up, down);
      up = centre;
      centre = down;
    }
  }
}

/// Returns whether this thread wrote a pixel that is not finite.
template <class A, bool Checked>
GTUNE_DEVICE bool smooth_in_shared_memory(const typename A::Pixel* __restrict__ in,
                                          typename A::Pixel* __restrict__ out, const Pass& pass) {
  auto* current = shared_memory<typename A::Pixel>();
  auto* next = current + pass.tile_width * pass.tile_height;
  const int inner_width = pass.tile_width - 2 * pass.halo;
  const int inner_height = pass.tile_height - 2 * pass.halo;
  const int left = block_column() * inner_width;
  const int top = block_row(pass) * inner_height;
  load_tile(current, image_of_block(in, pass), left - pass.halo, top - pass.halo, pass);

  for (int round = 0; round < pass.rounds; ++round) {
    smooth_tile<A, Checked>(current, next, pass.tile_width, pass.tile_height);
    sync_block();
    auto* finished = next;
    next = current;
    current = finished;
  }

  out = row_of(image_of_block(out, pass), top, pass) + left;
  current += pass.halo * pass.tile_width + pass.halo;
  bool is_spoilt = false;
  for (int y = thread_y(); y < smaller(inner_height, pass.height - top); y += threads_y()) {
    for (int x = thread_x(); x < smaller(inner_width, pass.width - left); x += threads_x()) {
      const auto pixel = current[y * pass.tile_width + x];
      row_of(out, y, pass)[x] = pixel;
      if constexpr (A::kCanOverflow) is_spoilt |= !A::is_finite(pixel);
    }
  }
  return is_spoilt;
}

template <class A>
GTUNE_DEVICE_CALL void smooth_again(const typename A::Pixel* in, typename A::Pixel* out, Pass pass) {
  smooth_in_shared_memory<A, true>(in, out, pass);
}

/// Runs all of a pass's rounds between two tiles in shared memory. Wrapping at a tile's edge invalidates one
/// more pixel of the halo in each round. A tile that is the whole image wraps correctly and needs no halo.
/// Checking every sum for overflow would slow the rounds, so only a tile whose result is not finite runs
/// again with checks.
template <class A>
__global__ void shared_fused(const typename A::Pixel* __restrict__ in, typename A::Pixel* __restrict__ out,
                             Pass pass) {
  [[maybe_unused]] const bool is_spoilt = smooth_in_shared_memory<A, false>(in, out, pass);
  if constexpr (A::kCanOverflow) {
    if (any_in_block(is_spoilt)) smooth_again<A>(in, out, pass);
  }
}

}  // namespace gtune::smooth
