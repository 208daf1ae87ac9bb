// The kernels that work on a tile in shared memory.
#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/smooth/cuda/arithmetic.cuh"
#include "kernels/smooth/cuda/indexing.cuh"

namespace gtune::smooth {

/// The whole block copies the pass's tile, whose corner may lie outside the image, into shared memory.
template <class Pixel>
GTUNE_DEVICE void load_tile(Pixel* tile, const Pixel* __restrict__ image, int left, int top,
                            const Pass& pass) {
  const int first_source = wrapped(top + thread_y(), pass.height);
  const int step = wrapped(threads_y(), pass.height);
  for (int x = thread_x(); x < pass.tile_width; x += threads_x()) {
    const Pixel* column = image + wrapped(left + x, pass.width);
    int source = first_source;
    for (int y = thread_y(); y < pass.tile_height; y += threads_y()) {
      tile[y * pass.tile_width + x] = *row_of(column, source, pass);
      source += step;
      if (source >= pass.height) source -= pass.height;
    }
  }
  sync_block();
}

/// One round from a tile in shared memory, one pixel wider than the block on each side. It reads global
/// memory once per pixel instead of five times, which pays only on GPUs whose L1 cache does not do the same.
template <class A>
__global__ void shared_tile(const typename A::Pixel* __restrict__ in, typename A::Pixel* __restrict__ out,
                            Pass pass) {
  auto* tile = shared_memory<typename A::Pixel>();
  const int pitch = pass.tile_width;
  const int left = block_column() * threads_x();
  const int top = block_row(pass) * (pass.tile_height - 2);
  load_tile(tile, image_of_block(in, pass), left - 1, top - 1, pass);

  if (left + thread_x() >= pass.width) return;
  out = image_of_block(out, pass) + left + thread_x();
  const int rows = smaller(pass.tile_height - 2, pass.height - top);
  for (int y = thread_y(); y < rows; y += threads_y()) {
    const auto* here = tile + (y + 1) * pitch + thread_x() + 1;
    *row_of(out, top + y, pass) = mean<A>(*here, here[-1], here[1], here[-pitch], here[pitch]);
  }
}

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
