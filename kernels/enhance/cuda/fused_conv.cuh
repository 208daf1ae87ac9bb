// conv's kernels of the same names, each extended by a sink.
#pragma once

#include "kernels/conv/cuda/register_patch.cuh"
#include "kernels/conv/cuda/register_row.cuh"
#include "kernels/conv/cuda/separable_tile.cuh"
#include "kernels/enhance/cuda/sinks.cuh"

namespace gtune::enhance {

template <class Sink, class Pixel, int Width, int Height, int Columns, int Rows, int Access, int Factored>
__global__ void __launch_bounds__(conv::kMaxPatchThreads)
    register_patch(const Pixel* in, Pixel* out, conv::Pass pass,
                   const GTUNE_GRID_CONSTANT conv::PatchTaps<Pixel, Width, Height, Factored> taps,
                   unsigned* sink_memory) {
  const Sink sink{sink_memory, 0};
  conv::convolve_patch<Pixel, Width, Height, Columns, Rows, Access, Factored>(in, out, pass, taps.at, sink);
  sink.finish();
}

template <class Sink, class In, class Out, int Columns, int Width, int Capacity>
__global__ void __launch_bounds__(conv::kMaxStagedThreads)
    register_row(const In* in, Out* out, conv::Pass pass,
                 const GTUNE_GRID_CONSTANT conv::Taps<float, Capacity> taps, unsigned* sink_memory) {
  const Sink sink{sink_memory, 0};
  conv::convolve_rows<Columns, Width>(in, out, pass, taps, sink);
  sink.finish();
}

template <class Sink, class Pixel, int Rows>
__global__ void __launch_bounds__(conv::kMaxStagedThreads)
    separable_tile(const Pixel* in, Pixel* out, conv::Pass pass,
                   const GTUNE_GRID_CONSTANT conv::SeparableTaps<Pixel> taps, unsigned* sink_memory) {
  const Sink sink{sink_memory, 0};
  conv::convolve_separably<Rows>(in, out, pass, taps.at, sink);
  sink.finish();
}

}  // namespace gtune::enhance
