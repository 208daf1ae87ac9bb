#pragma once

#include "kernels/histogram/cuda/tables.cuh"
#include "kernels/histogram/cuda/vector_walk.cuh"

namespace gtune::histogram {

/// A thread for each pixel of image blockIdx.y adds to counts that were cleared: the baseline.
template <class Pixel>
__global__ void global_atomics(const Pixel* __restrict__ in, unsigned pixels, unsigned* __restrict__ counts) {
  const unsigned long long image = blockIdx.y;
  const unsigned long long place = static_cast<unsigned long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (place < pixels) atomic_add(counts + image * kBins + in[image * pixels + place], 1U);
}

/// Each block counts its share of image blockIdx.y in shared memory. Without `counters`, the blocks add their
/// totals to `counts`, which must have been cleared. See Tables for Copies and ByLane.
/// @tparam Width  Pixels in one load: 4, 8 or 16.
/// @tparam Loads  In flight for each thread, to cover the memory's latency on large images.
template <unsigned Copies, bool ByLane, unsigned Width, unsigned Loads>
__global__ void __launch_bounds__(1024)
    shared_tables(const unsigned char* __restrict__ in, unsigned pixels, unsigned* __restrict__ counts,
                  Counter* counters, unsigned counter_run) {
  using Pixels = Vector<unsigned, Width / 4>;
  const unsigned long long image = blockIdx.y;
  in += image * pixels;
  counts += image * kBins;

  const Tables<Copies, ByLane> tables{0};
  const Split<Width> split{in, pixels};
  split.template for_each_vector<Loads>([&](unsigned place) { return load_whole<Pixels>(in + place); },
                                        [&] {
                                          tables.clear();
                                          sync_block();
                                        },
                                        [&](unsigned /*place*/, const Pixels& loaded) {
                                          GTUNE_UNROLL
                                          for (const unsigned word : loaded.at) tables.count_four(word);
                                        });
  split.for_each_loose([&](unsigned place) { tables.count(in[place]); });
  sync_block();

  if (counters != nullptr) {
    tables.for_each_total(Tally{counts, counters, counter_run, gridDim.x});
  } else {
    tables.add_to(counts);
  }
}

}  // namespace gtune::histogram
