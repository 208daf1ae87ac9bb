// The kernel for large filters, which takes any size. A thread keeps a long run of one row's sums, and loops
// over the filter's rows. Each loaded tap and pixel then feeds many multiply-adds, and the code stays small.
#pragma once

#include "kernels/conv/cuda/staging.cuh"

namespace gtune::conv {

/// Transposes the block's sums in shared memory, so that warps write along the rows.
template <class Pixel, int Columns, class Sink>
GTUNE_DEVICE void store_regrouped(Pixel* out, int top, int left, const Pass& pass,
                                  const Real<Pixel> (&sums)[Columns], Sink& sink) {
  constexpr int kCount = kVector<Pixel>;
  const int across = threads_y() * (Columns / kCount);
  const int pitch = tile_pitch(threads_y() * Columns, kCount);
  store_row(pass.shared_start + thread_x() * pitch + thread_y() * Columns * kBytes<Real<Pixel>>, sums);
  sync_block();
  const int cell = static_cast<unsigned>(thread_in_block()) % across;
  const int first_row = static_cast<unsigned>(thread_in_block()) / across;
  const int step = threads_x() / (Columns / kCount);
  const int x = left + cell * kCount;
  if (x >= pass.width) return;
  const bool aligned = is_aligned<kCount>(out, pass);
  out = row_of(image_of_block(out, pass), top + first_row, pass) + x;
  GTUNE_UNROLL
  for (int i = 0; i < Columns / kCount; ++i, out = row_of(out, step, pass)) {
    const int row = first_row + i * step;
    const auto some =
        load_shared<Vector<Real<Pixel>, kCount>>(pass.shared_start + row * pitch + cell * kVectorBytes);
    if (top + row < pass.height) store_sums<kCount>(out, aligned, pass.width - x, some.at, sink);
  }
}

/// The block's x runs down the rows, and its y across them.
template <int Columns, int Width, class In, class Out, int Capacity, class Sink>
GTUNE_DEVICE void convolve_rows(const In* in, Out* out, const Pass& pass,
                                const Taps<Real<In>, Capacity>& taps, Sink&& sink) {
  using Sum = Real<In>;
  constexpr int kCount = kVector<In>;
  constexpr int kFixedEnd = lead_of(reach_back(Width), kCount) + Width;
  const int lead = lead_of(Width > 0 ? reach_back(Width) : pass.left, kCount);
  const int end = Width > 0 ? kFixedEnd : lead + pass.filter_width;
  const int band_columns = Width > 0 ? kFixedEnd : pass.band_columns;
  const int columns = threads_y() * Columns;
  const int left = block_column() * columns;
  const int top = block_row(pass) * threads_x();
  const int pitch = tile_pitch(columns + band_columns - 1, kCount);
  const int x = left + thread_y() * Columns;
  const int y = top + thread_x();

  Sum sums[Columns] = {};
  if constexpr (kComesInPieces<Sum, Capacity>) {
    GTUNE_UNROLL
    for (int i = 0; i < Columns; ++i) {
      if (y < pass.height && x + i < pass.width) sums[i] = earlier_sum<Sum>(y, x + i, pass);
    }
  }

  GTUNE_NO_UNROLL
  for (int first_row = 0; first_row < pass.filter_height; first_row += pass.band_rows) {
    const int rows = smaller(pass.band_rows, pass.filter_height - first_row);
    GTUNE_NO_UNROLL
    for (int first = 0; first < end; first += band_columns) {
      const int count = smaller(band_columns, end - first);
      fill({pass.shared_start, pitch, left - pass.left - lead + first, top - pass.top + first_row,
            round_up(columns + count - 1, kCount), threads_x() + rows - 1},
           in, pass);

      sync_block();
      unsigned place = pass.shared_start + thread_x() * pitch + thread_y() * Columns * kBytes<Sum>;
      GTUNE_NO_UNROLL
      for (int row = first_row; row < first_row + rows; ++row, place += pitch) {
        const Sum* row_taps = taps.at + (row * tap_pitch(end) + first);
        if constexpr (Width > 0) {
          add_taps<kFixedEnd>(sums, place, row_taps, lead, kFixedEnd);
        } else {
          add_any_taps(sums, place, row_taps, lead - first, count);
        }
      }
      sync_block();
    }
  }

  if constexpr (kComesInPieces<Sum, Capacity>) {
    if (pass.partial_sums != nullptr) {
      GTUNE_UNROLL
      for (int i = 0; i < Columns; ++i) {
        if (y < pass.height && x + i < pass.width) keep_partial_sum(y, x + i, pass, sums[i]);
      }
      return;
    }
  }
  store_regrouped(out, top, left, pass, sums, sink);
}

/// In and Out differ only where a separable filter takes two launches.
/// @tparam Columns   A thread's sums. More of them load less, but leave fewer threads.
/// @tparam Width     The filter's width, or 0 for any.
/// @tparam Capacity  The room for taps in constant memory, or 0 to read them from global memory.
template <class In, class Out, int Columns, int Width, int Capacity>
__global__ void __launch_bounds__(kMaxStagedThreads)
    register_row(const In* in, Out* out, Pass pass, const GTUNE_GRID_CONSTANT Taps<Real<In>, Capacity> taps) {
  convolve_rows<Columns, Width>(in, out, pass, taps, Unchanged{});
}

}  // namespace gtune::conv
