#pragma once

#include "kernels/common/portable.hpp"
#include "kernels/runtime/backend.hpp"
#include "tests/families/spectrum/bins.hpp"

namespace gtune::spectrum {

inline runtime::Job job_of(int width, int height, int block_threads, int per_thread) {
  const char* file = "tests/families/spectrum/kernels.cuh";
  const runtime::Kernel multiply{file,
                                 runtime::instantiate("gtune::spectrum::multiply", "float", {per_thread})};
  const runtime::Kernel gather{file, runtime::instantiate("gtune::spectrum::gather", "float", {})};
  const std::int64_t pixels = std::int64_t{width} * height;
  const std::size_t image_bytes = sizeof(float) * pixels;

  const auto enqueue = [=](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t items,
                           runtime::Stream stream) {
    const std::int64_t blocks = divide_up(pixels * items, std::int64_t{block_threads} * per_thread);
    backend.launch(multiply, {{static_cast<unsigned>(blocks)}, {static_cast<unsigned>(block_threads)}},
                   stream, buffers.inputs[0], buffers.inputs[1], buffers.scratch, pixels * items);
    backend.fft({width, height, static_cast<int>(items)}, buffers.scratch, stream);
    backend.launch(gather, {{static_cast<unsigned>(items)}, {kBinsPerSide, kBinsPerSide}}, stream,
                   buffers.scratch, buffers.outputs[0], width, height);
  };
  return {{image_bytes, image_bytes}, {sizeof(float) * 2 * kBins}, 2 * image_bytes, enqueue};
}

}  // namespace gtune::spectrum
