// Kernels that send frame blockIdx.y through its table. Stored tables lie `table_pitch` bytes apart.
#pragma once

#include "kernels/enhance/cuda/curves.cuh"
#include "kernels/enhance/cuda/sinks.cuh"
#include "kernels/histogram/cuda/vector_walk.cuh"

namespace gtune::enhance {

/// A thread for each pixel, with the table in global memory: the baseline.
template <class Pixel>
__global__ void plain_map(const Pixel* __restrict__ in, Pixel* __restrict__ out, unsigned pixels,
                          const Pixel* __restrict__ tables, unsigned table_pitch) {
  const unsigned long long frame = blockIdx.y;
  const unsigned long long place = static_cast<unsigned long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (place < pixels) out[frame * pixels + place] = tables[frame * table_pitch + in[frame * pixels + place]];
}

/// `start()` runs while the first loads are in flight. Vectors follow the output's alignment, because the
/// output may be in host memory.
template <unsigned Loads, class Table, class Start>
GTUNE_DEVICE void map_frame(const unsigned char* in, unsigned char* out, unsigned pixels, const Table& table,
                            const Start& start) {
  using Pixels = Vector<unsigned, 4>;
  in += static_cast<unsigned long long>(blockIdx.y) * pixels;
  out += static_cast<unsigned long long>(blockIdx.y) * pixels;
  const histogram::Split<kBytes<Pixels>> split{out, pixels};
  const bool in_step = (reinterpret_cast<unsigned long long>(in) + split.head) % kBytes<Pixels> == 0;

  const auto load = [&](unsigned place) {
    if (in_step) return load_whole<Pixels>(in + place);
    Pixels bytes{};
    GTUNE_UNROLL
    for (unsigned i = 0; i < kBytes<Pixels>; ++i) bytes.at[i / 4] |= unsigned{(in + place)[i]} << 8 * (i % 4);
    return bytes;
  };
  split.template for_each_vector<Loads>(load, start, [&](unsigned place, Pixels loaded) {
    GTUNE_UNROLL
    for (unsigned& word : loaded.at) word = table.four(word);
    store_whole(out + place, loaded);
  });
  split.for_each_loose([&](unsigned place) { out[place] = table.one(in[place]); });
}

struct Identity {
  GTUNE_DEVICE static unsigned char one(unsigned char level) { return level; }
  GTUNE_DEVICE static unsigned four(unsigned word) { return word; }
};

/// The next kernel starts sooner after a copy by this kernel than after one by a copy engine.
template <unsigned Loads>
__global__ void __launch_bounds__(1024)
    copy_frames(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, unsigned pixels) {
  map_frame<Loads>(in, out, pixels, Identity{}, [] {});
}

template <unsigned Loads>
__global__ void __launch_bounds__(1024)
    map_by_table(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, unsigned pixels,
                 const unsigned* __restrict__ tables, unsigned table_pitch) {
  const SharedTable table{0};
  const unsigned own = blockIdx.y * table_pitch / kBytes<unsigned>;
  map_frame<Loads>(in, out, pixels, table, [&] {
    table.fill(tables + own);
    sync_block();
  });
}

/// Each block computes the table itself, which is faster than another launch. The last block to read the
/// counts zeroes them for the next call, and `readers` resets itself.
template <class Rule, unsigned Loads>
__global__ void __launch_bounds__(1024)
    map_by_counts(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, unsigned pixels,
                  unsigned* counts, unsigned* readers) {
  counts += static_cast<unsigned long long>(blockIdx.y) * kBins;
  const bool in_first_warp = threadIdx.x < kWarpSize;
  unsigned ticket = 0;
  map_frame<Loads>(in, out, pixels, SharedTable{0}, [&] {
    if (in_first_warp) store_shared(threadIdx.x * kBytes<LaneEntries>, entries_of_lane<Rule>(counts));
    sync_block();
    // It needs no fence: the counts have arrived, since the table was made from them.
    if (threadIdx.x == 0) ticket = take_ticket(readers + blockIdx.y, gridDim.x);
  });
  if (in_first_warp && from_lane(ticket, 0) == gridDim.x - 1)
    reinterpret_cast<LaneCounts*>(counts)[threadIdx.x] = {};
}

}  // namespace gtune::enhance
