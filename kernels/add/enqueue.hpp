// Turns a problem and a configuration into launches.
#pragma once

#include <algorithm>

#include "kernels/common/portable.hpp"
#include "kernels/runtime/backend.hpp"
#include "kernels/runtime/pixel.hpp"

namespace gtune::add {

struct Problem {
  ElementType pixel = ElementType::kF32;
  std::int64_t pixels = 0;  ///< In one image.
};

enum class Variant : std::uint8_t { kPlain, kVectors };

/// `gtune list add` explains each value. The defaults suit any size.
struct Tuning {
  Variant variant = Variant::kVectors;
  int block = 256;
  int loads = 1;
};

constexpr int kVectorBytes = 16;
/// This limit lets the kernels index with 32 bits.
constexpr std::int64_t kMaxLaunchPixels = std::int64_t{1} << 30;

inline bool starts_on_vectors(const runtime::Buffers& buffers) {
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  return (address(buffers.inputs[0]) | address(buffers.inputs[1]) | address(buffers.outputs[0])) %
             kVectorBytes ==
         0;
}

/// Treats a batch as one long row of pixels. Buffers that are not aligned to a vector get the baseline
/// kernel.
inline void enqueue(runtime::Backend& backend, const Tuning& tuning, const Problem& problem,
                    const runtime::Buffers& buffers, std::int64_t images, runtime::Stream stream) {
  const char* type = runtime::kernel_type(problem.pixel);
  const auto pixel_bytes = static_cast<std::int64_t>(element_bytes(problem.pixel));
  runtime::Kernel kernel{"kernels/add/cuda/plain.cuh", runtime::instantiate("gtune::add::plain", type, {})};
  std::int64_t block_pixels = tuning.block;
  if (tuning.variant == Variant::kVectors && starts_on_vectors(buffers)) {
    kernel = {"kernels/add/cuda/vectors.cuh",
              runtime::instantiate("gtune::add::vectors", type, {tuning.loads})};
    block_pixels *= tuning.loads * (kVectorBytes / pixel_bytes);
  }

  const std::int64_t total = problem.pixels * images;
  for (std::int64_t first = 0; first < total; first += kMaxLaunchPixels) {
    const std::int64_t count = std::min(total - first, kMaxLaunchPixels);
    const std::int64_t offset = first * pixel_bytes;
    backend.launch(
        kernel,
        {{static_cast<unsigned>(divide_up(count, block_pixels))}, {static_cast<unsigned>(tuning.block)}},
        stream, buffers.inputs[0] + offset, buffers.inputs[1] + offset, buffers.outputs[0] + offset,
        static_cast<unsigned>(count));
  }
}

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  const std::size_t bytes = element_bytes(problem.pixel) * static_cast<std::size_t>(problem.pixels);
  return {{bytes, bytes},
          {bytes},
          0,
          [problem, tuning](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t images,
                            runtime::Stream stream) {
            enqueue(backend, tuning, problem, buffers, images, stream);
          }};
}

}  // namespace gtune::add
