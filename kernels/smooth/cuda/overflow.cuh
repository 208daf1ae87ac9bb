// The register variants add without checking, so a sum of very large pixels can overflow. An infinity or NaN
// then reaches every result that depends on that sum, and a finite result is always right. Each warp
// therefore checks only what it writes, and computes its part of the image again if that is not all finite.
#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/smooth/cuda/indexing.cuh"
#include "kernels/smooth/cuda/register_row.cuh"

namespace gtune::smooth {

/// The pixels that one warp writes. It may reach past the image's right and bottom edges, or be empty.
struct Region {
  int left;
  int top;
  int width;
  int height;
};

/// A warp's walk down the image with two columns in each lane, halo included.
template <class A>
class NarrowStrip {
  using Pixel = typename A::Pixel;
  using Word = typename A::Word;

 public:
  static constexpr int kWidth = 2 * kWarpSize;
  static constexpr int kBytesPerRound = 4 * sizeof(Word);
  static_assert(kWidth > 2 * kMaxDepth);

  GTUNE_DEVICE NarrowStrip(const Pixel* image, const Region& inner, const Pass& pass)
      : image_{image}, inner_{inner}, pass_{pass}, x_{wrapped(inner.left + offset(), pass.width)} {}

  /// Infinite and NaN pixels alone need no repair.
  [[nodiscard]] GTUNE_DEVICE bool may_have_overflowed() const {
    bool found = false;
    int y = wrapped(inner_.top - pass_.rounds, pass_.height);
    for (int rows = inner_.height + 2 * pass_.rounds; rows > 0; --rows, y = after(y, pass_.height)) {
      for (const Word pixel : row_at(y).at) found |= A::may_overflow(static_cast<Pixel>(pixel), pass_);
    }
    return any_in_warp(found);
  }

  /// A row goes through each round in turn, and the row above it comes out. `memory` has kBytesPerRound for
  /// each round.
  GTUNE_DEVICE void smooth_into(Pixel* out, void* memory) const {
    auto* stages = static_cast<Stage*>(memory);
    GTUNE_NO_UNROLL
    for (int round = 0; round < pass_.rounds; ++round) stages[round] = {};
    int source = wrapped(inner_.top - pass_.rounds, pass_.height);
    GTUNE_NO_UNROLL
    for (int y = -2 * pass_.rounds; y < inner_.height; ++y, source = after(source, pass_.height)) {
      Pair row = row_at(source);
      GTUNE_NO_UNROLL
      for (int round = 0; round < pass_.rounds; ++round) row = stages[round].advance(row);
      for (int i = 0; i < 2; ++i) {
        const int x = offset() + i;
        if (y >= 0 && x >= 0 && x < inner_.width)
          row_of(out, inner_.top + y, pass_)[inner_.left + x] = static_cast<Pixel>(row.at[i]);
      }
    }
  }

 private:
  /// Each word holds one pixel.
  struct Pair {
    Word at[2];
  };

  struct Stage {
    Pair up;
    Pair centre;

    GTUNE_DEVICE Pair advance(const Pair& down) {
      const Word left = from_lane(centre.at[1], thread_x() - 1);
      const Word right = from_lane(centre.at[0], thread_x() + 1);
      const Pair result{{mean<A>(centre.at[0], left, centre.at[1], up.at[0], down.at[0]),
                         mean<A>(centre.at[1], centre.at[0], right, up.at[1], down.at[1])}};
      *this = {centre, down};
      return result;
    }
  };

  /// The offset of this lane's first column from the first inner column.
  [[nodiscard]] GTUNE_DEVICE int offset() const { return 2 * thread_x() - pass_.rounds; }

  [[nodiscard]] GTUNE_DEVICE Pair row_at(int y) const {
    const Pixel* row = row_of(image_, y, pass_);
    return {{row[x_], row[after(x_, pass_.width)]}};
  }

  const Pixel* image_;
  Region inner_;
  Pass pass_;
  int x_;
};

/// This is not inlined, and it computes the region itself, so that the kernel keeps no register alive for it.
template <class A, Region (&RegionOfWarp)(const Pass&)>
GTUNE_DEVICE_CALL void repair(const typename A::Pixel* in, typename A::Pixel* out, Pass pass) {
  const Region region = RegionOfWarp(pass);
  const int right = smaller(region.left + region.width, pass.width);
  const int height = smaller(region.height, pass.height - region.top);
  const int step = NarrowStrip<A>::kWidth - 2 * pass.rounds;
  // On the stack this takes no registers from the kernel. A fixed frame would look like a spill in a profile.
  void* memory = GTUNE_STACK_MEMORY(pass.rounds * NarrowStrip<A>::kBytesPerRound);
  // Other lanes have written these pixels before.
  sync_warp();
  for (int left = region.left; left < right && height > 0; left += step) {
    const NarrowStrip<A> strip{
        image_of_block(in, pass), {left, region.top, smaller(step, right - left), height}, pass};
    if (strip.may_have_overflowed()) strip.smooth_into(image_of_block(out, pass), memory);
  }
}

/// Every row that a thread writes goes through `finish`. For bytes all of this compiles to nothing.
template <class A>
class OverflowCheck {
 public:
  template <int Columns>
  GTUNE_DEVICE void finish(Row<A, Columns>& row, const Pass& pass) {
    if constexpr (A::kCanOverflow) {
      constexpr int kWords = Row<A, Columns>::kWords;
      GTUNE_UNROLL
      for (int i = 0; i < kWords; ++i) row.at[i] = A::divided(row.at[i], pass);
      GTUNE_UNROLL
      for (int i = 0; i < kWords; i += 2) marker_ = A::marked(marker_, row.at[i], row.at[(i + 1) % kWords]);
    }
  }

  /// The whole warp calls this after its last write.
  template <Region (&RegionOfWarp)(const Pass&)>
  GTUNE_DEVICE void repair_if_needed(const typename A::Pixel* in, typename A::Pixel* out,
                                     const Pass& pass) const {
    if constexpr (A::kCanOverflow) {
      if (any_in_warp(A::is_marked(marker_))) repair<A, RegionOfWarp>(in, out, pass);
    }
  }

 private:
  typename A::Marker marker_{};
};

}  // namespace gtune::smooth
