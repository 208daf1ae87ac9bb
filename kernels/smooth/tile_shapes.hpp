#pragma once

#include <compare>
#include <set>

#include "kernels/smooth/enqueue.hpp"
#include "kernels/space.hpp"

namespace gtune::smooth {

struct TileShape {
  int columns = 0;
  int vector = 0;
  int depth = 0;
  int rows = 0;
  int warps = 0;

  auto operator<=>(const TileShape&) const = default;  // NOLINT(modernize-use-nullptr): it misreads <=>
};

/// The register tiles worth compiling for this image, batch and GPU. A frame gives each multiprocessor only
/// a tile or two, so one row too few in a tile can cost a whole second wave; no fixed list would do.
std::set<TileShape> promising_tiles(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                                    const Integers& columns, const Integers& vectors, const Integers& depths);

}  // namespace gtune::smooth
