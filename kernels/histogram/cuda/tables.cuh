// A block's counts in shared memory, and how they are combined with those of other blocks.
#pragma once

#include "kernels/common/atomics.cuh"
#include "kernels/histogram/problem.hpp"

namespace gtune::histogram {

/// For blocks of one or two dimensions.
GTUNE_DEVICE unsigned thread_in_block() { return threadIdx.y * blockDim.x + threadIdx.x; }
GTUNE_DEVICE unsigned threads_in_block() { return blockDim.x * blockDim.y; }

GTUNE_DEVICE unsigned byte_of(unsigned word, unsigned index) { return pick_bytes(word, 0, 0x4440 + index); }

/// Takes Copies * kTableBytes of shared memory. Barriers must separate clearing, counting and reading the
/// totals.
/// @tparam Copies  More make threads meet less often, but take longer to clear and to add up.
/// @tparam ByLane  Lanes choose the copy, and a bin's copies lie side by side: with 32, each lane keeps to a
///                 bank of its own, whatever the pixels. Otherwise warps choose.
template <unsigned Copies, bool ByLane>
class Tables {
  using Four = Vector<unsigned, 4>;
  static constexpr unsigned kBinStride = (ByLane ? Copies : 1) * kBytes<unsigned>;
  static constexpr unsigned kCopyStride = ByLane ? kBytes<unsigned> : kTableBytes;

 public:
  /// `offset` is a multiple of 16.
  GTUNE_DEVICE explicit Tables(unsigned offset)
      : first_{offset}, own_{offset + thread_in_block() / (ByLane ? 1 : kWarpSize) % Copies * kCopyStride} {}

  GTUNE_DEVICE void clear() const {
    GTUNE_NO_UNROLL
    for (unsigned i = thread_in_block(); i < Copies * kBins / 4; i += threads_in_block())
      store_shared(first_ + i * kBytes<Four>, Four{});
  }

  GTUNE_DEVICE void count(unsigned pixel) const { add_to_shared(own_ + pixel * kBinStride, 1); }

  GTUNE_DEVICE void count_four(unsigned word) const {
    GTUNE_UNROLL
    for (unsigned i = 0; i < 4; ++i) count(byte_of(word, i));
  }

  /// Calls `take(bin, total)` for each bin, in one thread of the block.
  template <class Take>
  GTUNE_DEVICE void for_each_total(const Take& take) const {
    GTUNE_NO_UNROLL
    for (unsigned bin = thread_in_block(); bin < kBins; bin += threads_in_block()) take(bin, total(bin));
  }

  GTUNE_DEVICE void add_to(unsigned* counts) const {
    for_each_total([&](unsigned bin, unsigned count) {
      if (count != 0) atomic_add(counts + bin, count);
    });
  }

 private:
  [[nodiscard]] GTUNE_DEVICE unsigned total(unsigned bin) const {
    const unsigned first = first_ + bin * kBinStride;
    unsigned sum = 0;
    if constexpr (ByLane && Copies % 4 == 0) {
      // Neighbouring bins start at different copies, which avoids bank conflicts.
      GTUNE_UNROLL
      for (unsigned i = 0; i < Copies / 4; ++i) {
        const auto four =
            load_shared<Four>(first + (i + bin * Copies / kWarpSize) % (Copies / 4) * kBytes<Four>);
        sum += four.at[0] + four.at[1] + four.at[2] + four.at[3];
      }
    } else {
      GTUNE_UNROLL
      for (unsigned i = 0; i < Copies; ++i) sum += load_shared<unsigned>(first + i * kCopyStride);
    }
    return sum;
  }

  unsigned first_;
  unsigned own_;
};

/// Accumulates the counts of image blockIdx.y from `blocks` blocks. The counters start and end as zero.
struct Tally {
  unsigned* counts;
  Counter* counters;
  /// How many of an image's counters are adjacent, which is a power of two. Short runs reach more slices of
  /// L2.
  unsigned run;
  unsigned blocks;

  /// Every block must add to every bin. The atomic that adds also tells who came last, so there is no fence
  /// and no second trip to memory, and the counts are written once and never read.
  GTUNE_DEVICE void operator()(unsigned bin, unsigned count) const {
    if (blocks > 1) {
      const unsigned in_run = bin & (run - 1);
      Counter* counter = counters + ((bin - in_run) * kMaxSharedImages + blockIdx.y * run + in_run);
      const Counter before = atomic_add(counter, Counter{1} << 32U | count);
      if (before >> 32U != blocks - 1) return;
      *counter = 0;
      count += static_cast<unsigned>(before);
    }
    counts[bin] = count;
  }
};

}  // namespace gtune::histogram
