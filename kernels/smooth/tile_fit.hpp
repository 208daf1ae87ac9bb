// Estimates how well register tiles fill a GPU. A frame gives each multiprocessor so few tiles that one more
// can add 50% to the time.
#pragma once

#include <limits>
#include <vector>

#include "kernels/runtime/nearness.hpp"
#include "kernels/smooth/enqueue.hpp"

namespace gtune::smooth {

/// The number of blocks on the busiest multiprocessor.
inline std::int64_t most_blocks(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                                const Tuning& t) {
  const runtime::Extent grid = launches::grid_of(
      problem, kWarpSize * t.columns - 2 * halo_columns(t.depth, t.vector), t.block_y * t.rows - 2 * t.depth);
  return divide_up<std::int64_t>(images * grid.x * grid.y, gpu.multiprocessors);
}

/// The work that these blocks give the busiest of a multiprocessor's four schedulers, in pixels per round. A
/// patch's edges cost about two more rows, and a row's shuffles cost one more column.
constexpr double work_of_blocks(std::int64_t blocks, const Tuning& t) {
  return static_cast<double>(divide_up<std::int64_t>(blocks * t.block_y, 4)) * (t.rows + 2) * (t.columns + 1);
}

/// The estimated cost of all passes, with the blocks running in waves. It is infinite if the tile cannot run.
/// The constants were measured on an H200.
inline double tile_cost(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu, Tuning t) {
  constexpr int kResidentWarps = 16;
  constexpr double kLoneWarp = 1.45;  // A single warp cannot keep its scheduler busy.
  constexpr double kLoneBlock = 1.1;  // Nothing computes while a single block loads and stores.
  const int passes = pass_count(problem, t);
  t.depth = divide_up(problem.rounds, passes);
  if (t.block_y * t.rows <= 2 * t.depth ||
      launches::edge_bytes(problem, t, t.block_y) > gpu.shared_bytes_per_block)
    return std::numeric_limits<double>::infinity();
  const std::int64_t blocks = most_blocks(problem, images, gpu, t);
  const int wave = std::max(1, std::min(kResidentWarps, max_patch_warps(problem, t)) / t.block_y);
  const std::int64_t whole_waves = blocks / wave;
  const double work =
      static_cast<double>(whole_waves) * work_of_blocks(wave, t) + work_of_blocks(blocks % wave, t);
  return passes * work * (blocks * t.block_y <= 4 ? kLoneWarp : wave == 1 ? kLoneBlock : 1);
}

/// Extra tiles for sizes that the winners' tiles fill poorly. Every header has their kernels for aligned
/// rows. With these heights, the estimated cost is within 15% of that of any other height. 21 rows of u8
/// spill, which costs about 1 µs.
inline std::vector<Tuning> spare_tiles(Arithmetic arithmetic) {
  const std::size_t bytes = pixel_bytes(arithmetic);
  std::vector<Tuning> spares;
  for (const int rows : {7, 9, 11, 16, 19, 21}) {
    Tuning spare = default_tuning(arithmetic);
    if (bytes == 8 && rows > spare.rows) continue;
    spare.rows = rows;
    spare.vector = 16 / static_cast<int>(std::max<std::size_t>(bytes, 2));
    spares.push_back(spare);
  }
  return spares;
}

inline bool is_enough_for_strips(double pixels, const runtime::Gpu& gpu) {
  constexpr double kPixelsPerSm = 50e3;
  return pixels >= kPixelsPerSm * gpu.multiprocessors;
}

/// Whether a strip winner should replace `other`, a winner on smaller frames than `wanted`. Strips are cut to
/// fit the GPU, so they treat a batch of small frames much like one large frame.
inline bool strips_replace(const runtime::Situation& strips, const runtime::Situation& other,
                           const runtime::Situation& wanted, const runtime::Gpu& gpu) {
  const auto pixels = [](const runtime::Situation& call) {
    return static_cast<double>(call.width * call.height) * static_cast<double>(call.batch);
  };
  const auto gap = [&](const runtime::Situation& call) {
    return std::abs(std::log(pixels(call) / pixels(wanted)));
  };
  return strips.gpu == other.gpu && other.width * other.height < wanted.width * wanted.height &&
         is_enough_for_strips(pixels(wanted), gpu) && gap(strips) < gap(other);
}

/// Adapts a winner of another size or batch by changing its block height, or replaces it by a spare tile.
inline Tuning fitted_to(const Problem& problem, std::int64_t images, const runtime::Gpu& gpu,
                        const Tuning& winner) {
  constexpr int kMostWarps = 12;
  constexpr double kWorthAChange = 0.95;
  const bool is_tile = winner.variant == Variant::kRegisterTile;
  const bool is_too_small_for_strips =
      winner.variant == Variant::kRegisterStrip &&
      !is_enough_for_strips(static_cast<double>(images) * problem.width * problem.height, gpu);
  if (problem.rounds == 0 || !(is_tile || is_too_small_for_strips)) return winner;

  Tuning best = winner;
  double least = is_tile ? tile_cost(problem, images, gpu, winner) : std::numeric_limits<double>::infinity();
  const auto try_heights = [&](Tuning t) {
    const int most = std::min(std::max(t.block_y, kMostWarps), max_patch_warps(problem, t));
    const double worth_it = least * kWorthAChange;
    for (t.block_y = most; t.block_y >= 2; --t.block_y) {
      const double cost = tile_cost(problem, images, gpu, t);
      if (cost >= std::min(least, worth_it)) continue;
      least = cost;
      best = t;
    }
  };
  if (is_tile) try_heights(winner);
  for (const Tuning& spare : spare_tiles(problem.arithmetic)) {
    if (problem.width % spare.vector == 0) try_heights(spare);
  }
  if (!is_tile) try_heights(default_tuning(problem.arithmetic));
  return best;
}

/// Runs `fitted` on aligned buffers and `original` on others, so that spare tiles need no kernels for
/// unaligned rows.
inline runtime::Job fitted_job(const Problem& problem, const Tuning& fitted, const Tuning& original) {
  runtime::Job job = job_of(problem, fitted);
  if (problem.width % fitted.vector != 0) return job;
  job.scratch_bytes = std::max(job.scratch_bytes, job_of(problem, original).scratch_bytes);
  job.enqueue = [=](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t images,
                    runtime::Stream stream) {
    const bool is_aligned = for_alignment(fitted, problem, buffers).vector == fitted.vector;
    enqueue(backend, is_aligned ? fitted : original, problem, buffers, images, stream);
  };
  return job;
}

}  // namespace gtune::smooth
