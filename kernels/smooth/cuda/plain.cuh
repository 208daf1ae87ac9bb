#pragma once

#include "kernels/smooth/cuda/arithmetic.cuh"
#include "kernels/smooth/cuda/indexing.cuh"

namespace gtune::smooth {

/// The baseline: one round, read straight from global memory.
/// @tparam Rows  Pixels per thread, one below the other. More rows reuse loads but leave fewer threads.
template <class A, int Rows>
__global__ void plain(const typename A::Pixel* __restrict__ in, typename A::Pixel* __restrict__ out,
                      Pass pass) {
  const int x = block_column() * threads_x() + thread_x();
  const int top = (block_row(pass) * threads_y() + thread_y()) * Rows;
  if (x >= pass.width || top >= pass.height) return;
  in = image_of_block(in, pass) + x;
  out = image_of_block(out, pass) + x;
  const int to_left = before(x, pass.width) - x;
  const int to_right = after(x, pass.width) - x;

  auto up = *row_of(in, before(top, pass.height), pass);
  auto centre = *row_of(in, top, pass);
  GTUNE_UNROLL
  for (int i = 0; i < Rows; ++i) {
    const int y = top + i;
    if (y >= pass.height) return;
    const auto* here = row_of(in, y, pass);
    const auto down = *row_of(in, after(y, pass.height), pass);
    *row_of(out, y, pass) = mean<A>(centre, here[to_left], here[to_right], up, down);
    up = centre;
    centre = down;
  }
}

}  // namespace gtune::smooth
