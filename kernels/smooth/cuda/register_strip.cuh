#pragma once

#include "kernels/smooth/cuda/overflow.cuh"
#include "kernels/smooth/cuda/row_access.cuh"

namespace gtune::smooth {

/// One round as a stage that rows flow through: a row goes in, and the row above it comes out smoothed.
template <class A, int Columns>
class RoundStage {
 public:
  GTUNE_DEVICE Row<A, Columns> advance(const Row<A, Columns>& lower, SideLanes lanes) {
    const auto below = pairs_between(centre_, lower, lanes);
    // Built from the older row, so that the next stage does not have to wait for a shuffle.
    const auto last_pair = A::pair(lower.at[Row<A, Columns>::kWords - 1], word_after(centre_, lanes));
    const auto result = smoothed(centre_, above_, below, last_pair);
    centre_ = lower;
    above_ = below;
    return result;
  }

 private:
  Row<A, Columns> centre_{};
  Row<A, Columns> above_{};
};

GTUNE_DEVICE Region region_of_strip(const Pass& pass) {
  const int inner_width = pass.tile_width - 2 * pass.halo;
  const int inner_height = pass.tile_height - 2 * pass.rounds;
  const int across = divide_up(pass.width, inner_width);
  const int strip = block_column() * threads_y() + thread_y();
  return {strip % across * inner_width, strip / across * inner_height, inner_width, inner_height};
}

/// Each warp walks down a strip of its own, with `Depth` rounds in registers. Loads, arithmetic and stores
/// overlap throughout, and the vertical halo is paid once per strip, which suits large images and batches.
/// @tparam Columns  Per thread. More make the halo a smaller share, but take registers in every round.
/// @tparam Depth    Rounds fused. More save trips through memory, but widen the halo.
/// @tparam Width    Pixels per memory access; the halo is rounded up to it.
/// @tparam Ahead    Rows loaded before they are needed, to cover the memory's latency.
template <class A, int Columns, int Depth, int Width, bool Regroup, int Ahead>
__global__ void __launch_bounds__(kMaxStripThreads)
    register_strip(const typename A::Pixel* __restrict__ in, typename A::Pixel* __restrict__ out, Pass pass) {
  const int inner_width = kWarpSize * Columns - 2 * pass.halo;
  const int inner_height = pass.tile_height - 2 * Depth;
  const int across = divide_up(pass.width, inner_width);
  // The shuffle shows the compiler that the warp never diverges, which spares it a second copy of the loop.
  const int strip = block_column() * threads_y() + from_lane(thread_y(), 0);
  if (strip / across >= divide_up(pass.height, inner_height)) return;
  const int left = strip % across * inner_width;
  const int top = strip / across * inner_height;
  const int bottom = top + smaller(inner_height, pass.height - top);
  const SideLanes lanes{thread_x() - 1, thread_x() + 1};

  // Every other band walks upwards. Neighbouring bands then reach their shared rows at the same time, and
  // memory delivers those rows once. Only f32 and f64 do this: f16 must keep one order of adds, and u8 is not
  // bound by memory.
  const bool upwards = A::kPerWord == 1 && strip / across % 2 == 1;
  const auto mirrored = [&](int y) { return upwards ? top + (bottom - 1 - y) : y; };

  RowReader<A, Columns, Width> reader{image_of_block(in, pass), left - pass.halo + thread_x() * Columns,
                                      mirrored(top - Depth), pass, upwards ? -1 : 1};
  const RowWriter<A, Columns, Width, Regroup> writer{
      image_of_block(out, pass), left, thread_y() * kWarpSize * kBytes<Stored<A, Columns>>, pass};
  Stored<A, Columns> queue[Ahead];
  GTUNE_UNROLL
  for (auto& loaded : queue) loaded = reader.next(pass);

  RoundStage<A, Columns> stages[Depth];
  OverflowCheck<A> check;
  // `y` is the row that leaves the last stage.
  for (int y = top - 2 * Depth; y < bottom;) {
    GTUNE_UNROLL
    for (auto& loaded : queue) {
      auto row = unpack<A, Columns>(loaded);
      // Loading rows past the strip's halo would waste bandwidth.
      const int rows_to_load = bottom - y - Ahead;
      if (rows_to_load <= 0) reader.step_back(pass);
      if (pass.prefetch_rows > 0 && rows_to_load > pass.prefetch_rows) reader.prefetch(pass);
      loaded = reader.next(pass);
      GTUNE_UNROLL
      for (auto& stage : stages) row = stage.advance(row, lanes);
      check.finish(row, pass);
      if (y >= top && y < bottom) writer.write(mirrored(y), pack(row), pass);
      ++y;
    }
  }
  check.template repair_if_needed<region_of_strip>(in, out, pass);
}

}  // namespace gtune::smooth
