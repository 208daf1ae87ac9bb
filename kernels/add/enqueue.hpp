// Turns a problem and a configuration into launches.
#pragma once

#include "kernels/runtime/launches.hpp"

namespace gtune::add {

struct Problem {
  ElementType pixel = ElementType::kF32;
  std::int64_t pixels = 0;  ///< In one image.
};

enum class Variant : std::uint8_t { kPlain, kVectors };

/// `gtune list add` explains each value.
struct Tuning {
  Variant variant = Variant::kVectors;
  int block = 256;
  int loads = 1;
};

/// The defaults suit any size.
constexpr Tuning default_tuning(const Problem& /*problem*/) { return {}; }

constexpr int kVectorBytes = 16;
/// This limit lets the kernels index with 32 bits.
constexpr std::int64_t kMaxLaunchPixels = std::int64_t{1} << 30;

/// Treats a batch as one long row of pixels. Buffers that are not aligned to a vector get the baseline
/// kernel.
inline void enqueue(runtime::Backend& backend, const Tuning& tuning, const Problem& problem,
                    const runtime::Buffers& buffers, std::int64_t images, runtime::Stream stream) {
  const bool in_vectors = tuning.variant == Variant::kVectors &&
                          runtime::are_aligned(buffers.inputs[0], buffers.inputs[1], buffers.outputs[0]);
  const char* type = runtime::kernel_type(problem.pixel);
  const runtime::Kernel kernel{"kernels/add/cuda/kernels.cuh",
                               in_vectors ? runtime::instantiate("gtune::add::vectors", type, {tuning.loads})
                                          : runtime::instantiate("gtune::add::plain", type, {})};
  const auto pixel_bytes = static_cast<int>(element_bytes(problem.pixel));
  const int block_pixels = tuning.block * (in_vectors ? tuning.loads * kVectorBytes / pixel_bytes : 1);

  const std::int64_t total = problem.pixels * images;
  for (std::int64_t first = 0; first < total; first += kMaxLaunchPixels) {
    const auto count = static_cast<int>(std::min(total - first, kMaxLaunchPixels));
    const std::int64_t offset = first * pixel_bytes;
    backend.launch(kernel, {runtime::extent(divide_up(count, block_pixels)), runtime::extent(tuning.block)},
                   stream, buffers.inputs[0] + offset, buffers.inputs[1] + offset,
                   buffers.outputs[0] + offset, static_cast<unsigned>(count));
  }
}

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  const std::size_t bytes = element_bytes(problem.pixel) * static_cast<std::size_t>(problem.pixels);
  return {{bytes, bytes}, {bytes}, 0, runtime::enqueuing(problem, tuning)};
}

}  // namespace gtune::add
