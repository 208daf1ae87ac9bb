#pragma once

#include "kernels/enhance/cuda/sinks.cuh"
#include "kernels/smooth/cuda/register_tile.cuh"

namespace gtune::enhance {

/// smooth's kernel of the same name, extended by a sink. With no rounds it copies the frame.
template <class Sink, class A, int Columns, int Rows, int Width, bool Regroup>
__global__ void __launch_bounds__(smooth::max_patch_threads(Rows * sizeof(smooth::Row<A, Columns>)))
    register_tile(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, smooth::Pass pass,
                  unsigned* sink_memory, unsigned sink_offset) {
  const Sink sink{sink_memory, sink_offset};
  smooth::smooth_tile<A, Columns, Rows, Width, Regroup>(in, out, pass, [&](auto stored, const auto& writer) {
    GTUNE_UNROLL
    for (int x = 0; x < Columns; x += smaller(Width, 4)) {
      if (!writer.writes(x - x % Width)) continue;
      unsigned& word = stored.at[x / 4];
      if constexpr (Width == 1) {
        const int byte = x % 4;
        word = pick_bytes(word, sink(histogram::byte_of(word, byte)), 0x3210 + ((4 - byte) << 4 * byte));
      } else {
        word = sink.four(word);
      }
    }
    return stored;
  });
  sink.finish();
}

}  // namespace gtune::enhance
