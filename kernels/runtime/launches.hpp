// Parts from which a built-in family makes its launches.
#pragma once

#include <algorithm>

#include "kernels/common/portable.hpp"
#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/pixel.hpp"

namespace gtune::runtime {

inline Extent extent(int x, int y = 1) { return {static_cast<unsigned>(x), static_cast<unsigned>(y), 1}; }

/// The blocks that cover the problem's image.
template <class Problem>
Extent grid_of(const Problem& problem, int tile_width, int tile_height) {
  return extent(divide_up(problem.width, tile_width), divide_up(problem.height, tile_height));
}

/// Whether the widest vectors, which have 16 bytes, can be accessed at all of these addresses.
template <class... Byte>
bool are_aligned(Byte*... addresses) {
  return (reinterpret_cast<std::uintptr_t>(addresses) | ...) % 16 == 0;
}

/// Gives each image a layer of the grid, and splits the grid if its rows or layers exceed the limit. Calls
/// `launch(geometry, first_image, first_row)` for each part.
template <class Launch>
void for_each_grid(Geometry geometry, std::int64_t images, const Launch& launch) {
  const auto rows = static_cast<int>(geometry.grid.y);
  for (std::int64_t image = 0; image < images; image += kMaxGridSide) {
    geometry.grid.z = static_cast<unsigned>(smaller<std::int64_t>(images - image, kMaxGridSide));
    for (int row = 0; row < rows; row += kMaxGridSide) {
      geometry.grid.y = static_cast<unsigned>(smaller(rows - row, kMaxGridSide));
      launch(geometry, image, row);
    }
  }
}

/// The step that calls the family's `enqueue`.
template <class Problem, class Tuning>
Job::Step enqueuing(const Problem& problem, const Tuning& tuning) {
  return [problem, tuning](Backend& backend, const Buffers& buffers, std::int64_t items, Stream stream) {
    enqueue(backend, tuning, problem, buffers, items, stream);
  };
}

}  // namespace gtune::runtime
