#pragma once

#include "kernels/smooth/cuda/overflow.cuh"
#include "kernels/smooth/cuda/register_patch.cuh"
#include "kernels/smooth/cuda/row_access.cuh"

namespace gtune::smooth {

template <int Columns, int Rows>
GTUNE_DEVICE Region region_of_bands(const Pass& pass) {
  const int height = kWarpSize / (pass.width / Columns) * Rows;
  return {0, thread_y() * height, pass.width, height};
}

/// A whole small image in one block's registers. The image wraps as the threads do, so there is no halo.
/// Patches must cover the image exactly, at most a warp of them across; a warp holds as many bands of
/// patches as fit. The parameters are those of register_tile.
template <class A, int Columns, int Rows, int Width>
__global__ void __launch_bounds__(max_patch_threads(Rows * sizeof(Row<A, Columns>)))
    whole_registers(const typename A::Pixel* __restrict__ in, typename A::Pixel* __restrict__ out,
                    Pass pass) {
  const int across = pass.width / Columns;
  const int bands = pass.height / Rows;
  const int bands_per_warp = kWarpSize / across;
  const int column = thread_x() % across;
  const int band_in_warp = thread_x() / across;
  const int own_band = thread_y() * bands_per_warp + band_in_warp;
  // Spare threads run the same code, because shuffles and barriers need every thread.
  const bool spare = band_in_warp >= bands_per_warp || own_band >= bands;
  const int band = spare ? 0 : own_band;
  const auto thread_in = [&](int other_band) {
    return other_band / bands_per_warp * kWarpSize + other_band % bands_per_warp * across + column;
  };
  const int first_lane = band_in_warp * across;
  const SideLanes lanes{first_lane + before(column, across), first_lane + after(column, across)};
  const EdgeRows<A, Columns> edges{thread_in(before(band, bands)), thread_in(after(band, bands))};

  RowReader<A, Columns, Width> reader{image_of_block(in, pass), column * Columns, band * Rows, pass};
  Row<A, Columns> patch[Rows];
  GTUNE_UNROLL
  for (auto& row : patch) row = unpack<A, Columns>(reader.next(pass));

  GTUNE_NO_UNROLL
  for (int round = 0; round < pass.rounds; ++round) smooth_patch(patch, lanes, edges, round);

  OverflowCheck<A> check;
  GTUNE_UNROLL
  for (int i = 0; i < Rows; ++i) check.finish(patch[i], pass);
  if (!spare) {
    auto* columns = image_of_block(out, pass) + column * Columns;
    GTUNE_UNROLL
    for (int i = 0; i < Rows; ++i) {
      write_columns<A, Columns, Width>(row_of(columns, band * Rows + i, pass), pack(patch[i]), 0, Columns);
    }
  }
  check.template repair_if_needed<region_of_bands<Columns, Rows>>(in, out, pass);
}

}  // namespace gtune::smooth
