// Both passes of a separable filter of any size in one launch, through two tiles in shared memory.
#pragma once

#include "kernels/conv/cuda/staging.cuh"

namespace gtune::conv {

/// Warps go down the rows, and each thread sums a run of one row.
template <class Sum>
GTUNE_DEVICE void sum_along_rows(const Tile& from, const Tile& to, const Sum* taps, int lead, int end) {
  constexpr int kColumns = kSeparableVectors * kVector<Sum>;
  GTUNE_NO_UNROLL
  for (int run = thread_in_block(); run < to.rows * (to.columns / kColumns); run += threads_in_block()) {
    const int row = run % to.rows;
    const int offset = run / to.rows * kSeparableVectors * kVectorBytes;
    Sum sums[kColumns] = {};
    add_any_taps(sums, from.start + row * from.pitch + offset, taps, lead, end);
    store_row(to.start + row * to.pitch + offset, sums);
  }
}

/// A window of `Rows` vectors slides down from `place`, so that each is loaded once.
template <class Sum, int Count, int Rows>
GTUNE_DEVICE void sum_down_columns(Vector<Sum, Count> (&sums)[Rows], unsigned place, int pitch,
                                   const Sum* taps, int height) {
  Vector<Sum, Count> window[Rows];
  GTUNE_UNROLL
  for (int y = 0; y < Rows - 1; ++y, place += pitch) window[y] = load_shared<Vector<Sum, Count>>(place);
  GTUNE_NO_UNROLL
  for (int first = 0;; first += Rows) {
    GTUNE_UNROLL
    for (int i = 0; i < Rows; ++i, place += pitch) {
      if (first + i >= height) return;
      window[(i + Rows - 1) % Rows] = load_shared<Vector<Sum, Count>>(place);
      const Sum tap = taps[first + i];
      GTUNE_UNROLL
      for (int y = 0; y < Rows; ++y) {
        GTUNE_UNROLL
        for (int x = 0; x < Count; ++x)
          sums[y].at[x] = multiply_add(tap, window[(i + y) % Rows].at[x], sums[y].at[x]);
      }
    }
  }
}

/// The taps are the filter's row, and then its column.
template <int Rows, class Pixel, class Sink>
GTUNE_DEVICE void convolve_separably(const Pixel* in, Pixel* out, const Pass& pass, const Real<Pixel>* taps,
                                     Sink&& sink) {
  constexpr int kCount = kVector<Pixel>;
  const int lead = lead_of(pass.left, kCount);
  const int end = lead + pass.filter_width;
  const int columns = threads_x() * kCount;
  const int rows = threads_y() * Rows + pass.filter_height - 1;
  const int left = block_column() * columns;
  const int top = block_row(pass) * threads_y() * Rows;
  const Tile along{pass.shared_start, tile_pitch(columns, kCount), left, top - pass.top, columns, rows};
  const Tile pixels{along.start + rows * along.pitch,
                    tile_pitch(columns + end - 1, kCount),
                    left - pass.left - lead,
                    along.top,
                    round_up(columns + end - 1, kCount),
                    rows};
  fill(pixels, in, pass);
  sync_block();
  sum_along_rows(pixels, along, taps, lead, end);
  sync_block();

  Vector<Real<Pixel>, kCount> sums[Rows] = {};
  sum_down_columns(sums, along.start + thread_y() * Rows * along.pitch + thread_x() * kVectorBytes,
                   along.pitch, taps + tap_pitch(end), pass.filter_height);
  const int x = left + thread_x() * kCount;
  const int y = top + thread_y() * Rows;
  if (x >= pass.width) return;
  const bool aligned = is_aligned<kCount>(out, pass);
  out = row_of(image_of_block(out, pass), y, pass) + x;
  GTUNE_UNROLL
  for (int row = 0; row < Rows; ++row, out += pass.width) {
    if (y + row < pass.height) store_sums<kCount>(out, aligned, pass.width - x, sums[row].at, sink);
  }
}

template <class Pixel>
using SeparableTaps = Taps<Real<Pixel>, kSmallParameterBytes / sizeof(Real<Pixel>)>;

/// @tparam Rows  A thread's rows in the second pass. More of them load less, and make a higher tile.
template <class Pixel, int Rows>
__global__ void __launch_bounds__(kMaxStagedThreads)
    separable_tile(const Pixel* in, Pixel* out, Pass pass,
                   const GTUNE_GRID_CONSTANT SeparableTaps<Pixel> taps) {
  convolve_separably<Rows>(in, out, pass, taps.at, Unchanged{});
}

}  // namespace gtune::conv
