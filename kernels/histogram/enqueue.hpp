// Turns an image's size and a configuration into launches.
#pragma once

#include "kernels/histogram/problem.hpp"
#include "kernels/runtime/launches.hpp"

namespace gtune::histogram {

enum class Variant : std::uint8_t { kGlobalAtomics, kBlockTable, kWarpTables, kLaneTables };

/// `gtune list histogram` explains each value. A variant ignores those that it does not have.
struct Tuning {
  Variant variant = Variant::kGlobalAtomics;
  int threads = 256;
  int blocks_per_sm = 1;
  int copies = 1;
  int vector = 16;
  int loads = 1;
  int one_launch = 0;
  int counter_run = 16;  ///< One line of L2. On an H100, a run of all 256 costs 0.7 us more per frame.
};

/// The configuration for sizes and GPUs that were never tuned. On a small image, clearing and adding up 32
/// tables costs more than it saves.
constexpr Tuning default_tuning(const Problem& problem) {
  if (problem.pixels < 1 << 16) return {Variant::kBlockTable, 256, 4, 1, 16, 1, 1};
  if (problem.pixels < 1 << 24) return {Variant::kLaneTables, 1024, 1, kWarpSize, 16, 1, 1};
  return {Variant::kLaneTables, 1024, 2, kWarpSize, 16, 2, 1};
}

constexpr std::size_t kCounterBytes = sizeof(Counter) * kBins * kMaxSharedImages;

/// Gives enough blocks to fill the GPU once, unless a thread would then get fewer than `pixels_for_thread`.
constexpr unsigned blocks_per_image(std::int64_t pixels, std::int64_t images, int pixels_for_thread,
                                    int threads, int blocks_per_sm, const runtime::Gpu& gpu) {
  if (images > kMaxSharedImages) return 1;
  const std::int64_t share = std::int64_t{gpu.multiprocessors} * blocks_per_sm / images;
  return static_cast<unsigned>(std::max<std::int64_t>(
      std::min(share, divide_up<std::int64_t>(pixels / pixels_for_thread, threads)), 1));
}

inline runtime::Kernel kernel_of(const Tuning& tuning) {
  const char* file = "kernels/histogram/cuda/kernels.cuh";
  if (tuning.variant == Variant::kGlobalAtomics)
    return {file, "gtune::histogram::global_atomics<unsigned char>"};
  return {file, runtime::instantiate(
                    "gtune::histogram::shared_tables", std::to_string(tuning.copies).c_str(),
                    {tuning.variant == Variant::kLaneTables ? 1 : 0, tuning.vector, tuning.loads})};
}

/// With `one_launch`, `buffers.kept` holds kCounterBytes of zeros, and is left so.
inline void enqueue(runtime::Backend& backend, const Tuning& tuning, const Problem& problem,
                    const runtime::Buffers& buffers, std::int64_t images, runtime::Stream stream) {
  const std::int64_t pixels = problem.pixels;
  const runtime::Kernel kernel = kernel_of(tuning);
  const auto threads = static_cast<unsigned>(tuning.threads);
  const auto size = static_cast<unsigned>(pixels);
  std::byte* counters = tuning.one_launch != 0 ? buffers.kept : nullptr;
  if (counters == nullptr)
    backend.zero(buffers.outputs[0], static_cast<std::size_t>(images) * kTableBytes, stream);

  for (std::int64_t first = 0; first < images; first += runtime::kMaxGridSide) {
    const auto rows = static_cast<unsigned>(smaller<std::int64_t>(images - first, runtime::kMaxGridSide));
    const std::byte* in = buffers.inputs[0] + first * pixels;
    std::byte* counts = buffers.outputs[0] + first * kTableBytes;
    if (tuning.variant == Variant::kGlobalAtomics) {
      backend.launch(kernel, {{divide_up(size, threads), rows}, {threads}}, stream, in, size, counts);
    } else {
      const unsigned blocks = blocks_per_image(pixels, images, tuning.vector * tuning.loads, tuning.threads,
                                               tuning.blocks_per_sm, backend.gpu());
      backend.launch(kernel,
                     {{blocks, rows}, {threads}, static_cast<std::size_t>(tuning.copies) * kTableBytes},
                     stream, in, size, counts, counters, static_cast<unsigned>(tuning.counter_run));
    }
  }
}

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  runtime::Job job{
      {static_cast<std::size_t>(problem.pixels)}, {kTableBytes}, 0, runtime::enqueuing(problem, tuning)};
  if (tuning.one_launch == 0) return job;
  job.kept_bytes = kCounterBytes;
  job.prepare = [](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t /*images*/,
                   runtime::Stream stream) { backend.zero(buffers.kept, kCounterBytes, stream); };
  return job;
}

}  // namespace gtune::histogram
