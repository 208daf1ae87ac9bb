#pragma once

#include "kernels/smooth/cuda/arithmetic.cuh"
#include "kernels/smooth/cuda/indexing.cuh"
#include "tests/families/planted/edges.hpp"

namespace gtune::planted {

/// smooth's baseline kernel, except that a pixel on one of `Edges` uses itself in place of the neighbour
/// across that edge.
template <class A, int Edges>
__global__ void clamping(const typename A::Pixel* in, typename A::Pixel* out, smooth::Pass pass) {
  using namespace smooth;
  const int x = block_column() * threads_x() + thread_x();
  const int y = block_row(pass) * threads_y() + thread_y();
  if (x >= pass.width || y >= pass.height) return;
  const int left = (Edges & kLeft) != 0 && x == 0 ? x : before(x, pass.width);
  const int right = (Edges & kRight) != 0 && x == pass.width - 1 ? x : after(x, pass.width);
  const int up = (Edges & kTop) != 0 && y == 0 ? y : before(y, pass.height);
  const int down = (Edges & kBottom) != 0 && y == pass.height - 1 ? y : after(y, pass.height);
  in = image_of_block(in, pass);
  const auto* row = row_of(in, y, pass);
  row_of(image_of_block(out, pass), y, pass)[x] =
      mean<A>(row[x], row[left], row[right], row_of(in, up, pass)[x], row_of(in, down, pass)[x]);
}

}  // namespace gtune::planted
