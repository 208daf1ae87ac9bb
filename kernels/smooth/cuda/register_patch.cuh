// Rounds on a tile that a block holds in registers, a patch of Columns x Rows pixels in each thread.
#pragma once

#include "kernels/smooth/cuda/indexing.cuh"
#include "kernels/smooth/cuda/register_row.cuh"

namespace gtune::smooth {

/// Where a block's threads pass their patches' top and bottom rows to each other. Each warp has four rows of
/// shared memory: both edges, for even and for odd rounds. A row is kept as planes of 16 bytes, so that banks
/// do not conflict.
template <class A, int Columns>
class EdgeRows {
  static constexpr int kWords = Row<A, Columns>::kWords;
  static constexpr int kPerPlane = smaller<int>(kWords, 16 / sizeof(typename A::Word));
  using Piece = Vector<typename A::Word, kPerPlane>;
  static constexpr int kPlaneBytes = kWarpSize * kBytes<Piece>;
  static constexpr int kRowBytes = kWarpSize * kBytes<Row<A, Columns>>;

 public:
  /// `above` and `below` are the threads of the block that hold the neighbouring patches.
  GTUNE_DEVICE EdgeRows(int above, int below)
      : own_{start_of(thread_y() * kWarpSize + thread_x())},
        above_{start_of(above)},
        below_{start_of(below)} {}

  /// The offset of the two rows that this warp uses in this round.
  static GTUNE_DEVICE unsigned rows_of_warp(int round) {
    return thread_y() * 4 * kRowBytes + rows_for(round);
  }

  GTUNE_DEVICE void put(const Row<A, Columns>& top, const Row<A, Columns>& bottom, int round) const {
    store(own_ + rows_for(round), top);
    store(own_ + rows_for(round) + kRowBytes, bottom);
  }
  [[nodiscard]] GTUNE_DEVICE Row<A, Columns> row_above(int round) const {
    return load(above_ + rows_for(round) + kRowBytes);
  }
  [[nodiscard]] GTUNE_DEVICE Row<A, Columns> row_below(int round) const {
    return load(below_ + rows_for(round));
  }

 private:
  static GTUNE_DEVICE int start_of(unsigned thread) {
    return computed_once(
        static_cast<int>(thread / kWarpSize * 4 * kRowBytes + thread % kWarpSize * kBytes<Piece>));
  }
  static GTUNE_DEVICE int rows_for(int round) { return (round & 1) * 2 * kRowBytes; }

  static GTUNE_DEVICE void store(int offset, const Row<A, Columns>& row) {
    GTUNE_UNROLL
    for (int plane = 0; plane < kWords / kPerPlane; ++plane) {
      Piece piece;
      GTUNE_UNROLL
      for (int i = 0; i < kPerPlane; ++i) piece.at[i] = row.at[plane * kPerPlane + i];
      store_shared(offset + plane * kPlaneBytes, piece);
    }
  }

  static GTUNE_DEVICE Row<A, Columns> load(int offset) {
    Row<A, Columns> row;
    GTUNE_UNROLL
    for (int plane = 0; plane < kWords / kPerPlane; ++plane) {
      const auto piece = load_shared<Piece>(offset + plane * kPlaneBytes);
      GTUNE_UNROLL
      for (int i = 0; i < kPerPlane; ++i) row.at[plane * kPerPlane + i] = piece.at[i];
    }
    return row;
  }

  int own_;
  int above_;
  int below_;
};

/// Runs one round. Odd and even rounds use different edge buffers, so one barrier is enough. The inner rows
/// are computed before the barrier, while the other warps catch up.
template <class A, int Columns, int Rows>
GTUNE_DEVICE void smooth_patch(Row<A, Columns> (&patch)[Rows], SideLanes lanes,
                               const EdgeRows<A, Columns>& edges, int round) {
  static_assert(Rows >= 2);
  edges.put(patch[0], patch[Rows - 1], round);

  const auto below_top = pairs_between(patch[0], patch[1], lanes);
  auto above = below_top;
  GTUNE_UNROLL
  for (int y = 1; y < Rows - 1; ++y) {
    const auto below = pairs_between(patch[y], patch[y + 1], lanes);
    patch[y] = smoothed(patch[y], above, below, word_after(below, lanes));
    above = below;
  }

  sync_block();
  const auto above_top = pairs_between(edges.row_above(round), patch[0], lanes);
  const auto below = pairs_between(patch[Rows - 1], edges.row_below(round), lanes);
  patch[0] = smoothed(patch[0], above_top, below_top, word_after(below_top, lanes));
  patch[Rows - 1] = smoothed(patch[Rows - 1], above, below, word_after(below, lanes));
}

}  // namespace gtune::smooth
