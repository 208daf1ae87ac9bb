#pragma once

#include "kernels/smooth/cuda/arithmetic.cuh"
#include "kernels/smooth/cuda/shared_copy.cuh"

namespace gtune::smooth {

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

}  // namespace gtune::smooth
