// Rounds on a tile that a block holds in registers, a patch of Columns x Rows pixels in each thread.
#pragma once

#include "kernels/smooth/cuda/indexing.cuh"
#include "kernels/smooth/cuda/register_row.cuh"

namespace gtune::smooth {

/// Side neighbours come by shuffle; `above` and `below` are threads of the block, reached by shared memory.
struct Neighbours {
  SideLanes lanes;
  int above;
  int below;
};

/// One row for each thread of the block. Rows are kept as planes of 16 bytes, so that banks do not conflict.
template <class A, int Columns>
class EdgeRows {
  static constexpr int kWords = Row<A, Columns>::kWords;
  static constexpr int kPerPlane = smaller<int>(kWords, 16 / sizeof(typename A::Word));
  using Piece = Vector<typename A::Word, kPerPlane>;

 public:
  /// A block has four: top and bottom edges, for even and odd rounds.
  GTUNE_DEVICE explicit EdgeRows(int index) : first_{index * (kWords / kPerPlane) * threads()} {}

  GTUNE_DEVICE void put(const Row<A, Columns>& row) const {
    GTUNE_UNROLL
    for (int plane = 0; plane < kWords / kPerPlane; ++plane) {
      Piece piece;
      GTUNE_UNROLL
      for (int i = 0; i < kPerPlane; ++i) piece.at[i] = row.at[plane * kPerPlane + i];
      store_shared(offset_of(plane, thread_y() * kWarpSize + thread_x()), piece);
    }
  }

  [[nodiscard]] GTUNE_DEVICE Row<A, Columns> of(int thread) const {
    Row<A, Columns> row;
    GTUNE_UNROLL
    for (int plane = 0; plane < kWords / kPerPlane; ++plane) {
      const auto piece = load_shared<Piece>(offset_of(plane, thread));
      GTUNE_UNROLL
      for (int i = 0; i < kPerPlane; ++i) row.at[plane * kPerPlane + i] = piece.at[i];
    }
    return row;
  }

 private:
  static GTUNE_DEVICE int threads() { return threads_y() * kWarpSize; }

  [[nodiscard]] GTUNE_DEVICE unsigned offset_of(int plane, int thread) const {
    return (first_ + plane * threads() + thread) * kBytes<Piece>;
  }

  int first_;
};

/// One round. Odd and even rounds use different edge buffers, so one barrier is enough; the inner rows are
/// done ahead of it, while the other warps catch up.
template <class A, int Columns, int Rows>
GTUNE_DEVICE void smooth_patch(Row<A, Columns> (&patch)[Rows], const Neighbours& neighbours, int round) {
  static_assert(Rows >= 2);
  const SideLanes lanes = neighbours.lanes;
  const EdgeRows<A, Columns> tops{round & 1};
  const EdgeRows<A, Columns> bottoms{2 + (round & 1)};
  tops.put(patch[0]);
  bottoms.put(patch[Rows - 1]);

  const auto below_top = pairs_between(patch[0], patch[1], lanes);
  auto above = below_top;
  GTUNE_UNROLL
  for (int y = 1; y < Rows - 1; ++y) {
    const auto below = pairs_between(patch[y], patch[y + 1], lanes);
    patch[y] = smoothed(patch[y], above, below, word_after(below, lanes));
    above = below;
  }

  sync_block();
  const auto above_top = pairs_between(bottoms.of(neighbours.above), patch[0], lanes);
  const auto below = pairs_between(patch[Rows - 1], tops.of(neighbours.below), lanes);
  patch[0] = smoothed(patch[0], above_top, below_top, word_after(below_top, lanes));
  patch[Rows - 1] = smoothed(patch[Rows - 1], above, below, word_after(below, lanes));
}

}  // namespace gtune::smooth
