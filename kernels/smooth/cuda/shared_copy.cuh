#pragma once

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

}  // namespace gtune::smooth
