#include "kernels/smooth/tile_shapes.hpp"

#include <algorithm>
#include <map>

#include "kernels/smooth/tile_fit.hpp"

namespace gtune::smooth {
namespace {

/// Beyond this the compiler needs more than 128 registers, and only one block of 8 warps fits.
constexpr int kMaxPatchBytes = 416;
constexpr int kMaxRows = 22;
/// Of the best shape's estimate. The estimate knows nothing of how loads overlap with arithmetic.
constexpr double kWithinReach = 1.25;

using Ranked = std::pair<double, TileShape>;

/// Large blocks waste less on halos and small ones overlap better, so each class of size keeps its best.
std::vector<Ranked> best_by_size(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                                 Tuning t) {
  std::map<std::pair<int, bool>, Ranked> best;
  for (t.rows = 4; t.rows <= kMaxRows && t.rows * row_register_bytes(problem, t) <= kMaxPatchBytes;
       ++t.rows) {
    for (t.block_y = 2; t.block_y <= max_patch_warps(problem, t); ++t.block_y) {
      if (t.block_y * t.rows <= 2 * t.depth ||
          launches::edge_bytes(problem, t, t.block_y) > gpu.shared_bytes_per_block)
        continue;
      const Ranked shape{work_of_blocks(most_blocks(problem, images, gpu, t), t),
                         {t.columns, t.vector, t.depth, t.rows, t.block_y}};
      const std::pair size{t.block_y <= 4 ? 0 : t.block_y <= 8 ? 1 : 2, max_patch_warps(problem, t) > 8};
      Ranked& held = best.try_emplace(size, shape).first->second;
      held = std::min(held, shape);
    }
  }
  std::vector<Ranked> shapes;
  for (const auto& [size, shape] : best) shapes.push_back(shape);
  return shapes;
}

}  // namespace

std::set<TileShape> promising_tiles(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                                    const Integers& columns, const Integers& vectors,
                                    const Integers& depths) {
  std::set<TileShape> shapes;
  for (const std::int64_t depth : depths) {
    std::vector<Ranked> ranked;
    for (const std::int64_t column_count : columns) {
      int narrowest_halo = kMaxSide;
      // A narrower vector is worth its extra accesses only if it narrows the halo.
      for (auto vector = vectors.rbegin(); vector != vectors.rend(); ++vector) {
        const Tuning t{.columns = static_cast<int>(column_count),
                       .vector = static_cast<int>(*vector),
                       .depth = static_cast<int>(depth)};
        if (t.vector > t.columns || halo_columns(t.depth, t.vector) >= narrowest_halo) continue;
        narrowest_halo = halo_columns(t.depth, t.vector);
        std::ranges::copy(best_by_size(problem, images, gpu, t), std::back_inserter(ranked));
      }
    }
    const double reach = std::ranges::min(ranked).first * kWithinReach;
    for (const auto& [cost, shape] : ranked) {
      if (cost <= reach) shapes.insert(shape);
    }
  }
  return shapes;
}

}  // namespace gtune::smooth
