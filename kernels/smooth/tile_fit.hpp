// How register tiles fill a card. A frame gives each multiprocessor so few that one more can cost half the
// time.
#pragma once

#include <array>
#include <limits>

#include "kernels/smooth/enqueue.hpp"

namespace gtune::smooth {

/// On the busiest scheduler of the busiest multiprocessor.
inline double busiest_warps(const Problem& problem, std::int64_t images, const runtime::Card& card,
                            const Tuning& t) {
  constexpr int kSchedulers = 4;
  const runtime::Extent grid = launches::grid_of(
      problem, kWarpSize * t.columns - 2 * halo_columns(t.depth, t.vector), t.block_y * t.rows - 2 * t.depth);
  const auto blocks = divide_up<std::int64_t>(images * grid.x * grid.y, card.multiprocessors);
  return static_cast<double>(divide_up<std::int64_t>(blocks * t.block_y, kSchedulers));
}

/// In pixels a round. A patch's edges cost about two more rows, and a row's shuffles one more column.
constexpr int patch_work(const Tuning& t) { return (t.rows + 2) * (t.columns + 1); }

/// Every header has their kernels, for sizes that its winners' tiles do not fill well.
inline std::array<Tuning, 2> spare_tiles(Arithmetic arithmetic) {
  Tuning tall = default_tuning(arithmetic);
  tall.vector = 16 / static_cast<int>(std::max<std::size_t>(pixel_bytes(arithmetic), 2));
  Tuning low = tall;
  low.rows = 7;
  return {tall, low};
}

/// A winner of another size or batch, with the height of block that suits this one; or a spare tile.
inline Tuning fitted_to(const Problem& problem, std::int64_t images, const runtime::Card& card,
                        const Tuning& winner) {
  // These four are from an H100 and an H200.
  constexpr double kPixelsPerSmForStrips = 50e3;
  constexpr double kLoneWarp = 1.45;  // It cannot keep its scheduler busy.
  constexpr int kMostWarps = 12;      // Larger blocks overlap less than the estimate knows.
  constexpr double kWorthAChange = 0.95;

  const bool is_tile = winner.variant == Variant::kRegisterTile;
  const bool is_too_small_for_strips = winner.variant == Variant::kRegisterStrip &&
                                       static_cast<double>(images) * problem.width * problem.height <
                                           kPixelsPerSmForStrips * card.multiprocessors;
  if (problem.rounds == 0 || !(is_tile || is_too_small_for_strips)) return winner;

  const auto cost = [&](Tuning t) {
    const int passes = pass_count(problem, t);
    t.depth = divide_up(problem.rounds, passes);
    if (t.block_y * t.rows <= 2 * t.depth ||
        launches::edge_bytes(problem, t, t.block_y) > card.shared_bytes_per_block)
      return std::numeric_limits<double>::infinity();
    return passes * std::max(busiest_warps(problem, images, card, t), kLoneWarp) * patch_work(t);
  };
  Tuning best = winner;
  double least = is_tile ? cost(winner) : std::numeric_limits<double>::infinity();
  const auto try_heights = [&](Tuning t) {
    const int most = std::min(std::max(t.block_y, kMostWarps), max_patch_warps(problem, t));
    const double worth_it = least * kWorthAChange;
    for (t.block_y = 2; t.block_y <= most; ++t.block_y) {
      if (cost(t) >= std::min(least, worth_it)) continue;
      least = cost(t);
      best = t;
    }
  };
  if (is_tile) try_heights(winner);
  for (const Tuning& spare : spare_tiles(problem.arithmetic)) {
    const bool loses_alignment =
        is_tile && problem.width % winner.vector == 0 && problem.width % spare.vector != 0;
    if (!loses_alignment) try_heights(spare);
  }
  return best;
}

}  // namespace gtune::smooth
