// Turns a problem and a tuning into a job.
#pragma once

#include "kernels/conv/fft_job.hpp"

namespace gtune::conv {

/// Splits the launch if the rows of blocks, or the images, exceed a grid's limit. `taps_on_gpu` is used
/// unless the taps are passed by value. `more` are the further arguments of a kernel with a sink.
template <class... More>
void enqueue_launch(runtime::Backend& backend, const Launch& launch, Pass pass, const std::byte* in,
                    std::byte* out, const std::byte* taps_on_gpu, std::int64_t images, runtime::Stream stream,
                    More... more) {
  void* taps =
      launch.taps_by_value ? const_cast<std::byte*>(launch.taps.data()) : static_cast<void*>(&taps_on_gpu);
  void* arguments[] = {static_cast<void*>(&in), static_cast<void*>(&out), &pass, taps,
                       static_cast<void*>(&more)...};
  runtime::Geometry geometry = launch.geometry;
  geometry.shared_bytes += pass.shared_start;
  runtime::for_each_grid(geometry, images, [&](const runtime::Geometry& part, std::int64_t image, int row) {
    pass.first_image = image;
    pass.first_block_row = row;
    backend.launch_packed(launch.kernel, part, arguments, stream);
  });
}

/// The launches' taps lie one after another in kept memory. With `chained`, each launch reads what the
/// previous one wrote. Otherwise the launches are pieces of one sum.
inline void enqueue_all(runtime::Backend& backend, const std::vector<Launch>& all, bool chained,
                        const runtime::Buffers& buffers, std::int64_t images, runtime::Stream stream) {
  std::size_t kept = 0;
  for (const Launch& launch : all) {
    std::byte* earlier = &launch == &all.front() ? nullptr : buffers.scratch;
    std::byte* later = &launch == &all.back() ? nullptr : buffers.scratch;
    Pass pass = launch.pass;
    pass.earlier_sums = chained ? nullptr : earlier;
    pass.partial_sums = chained ? nullptr : later;
    enqueue_launch(backend, launch, pass, chained && earlier != nullptr ? earlier : buffers.inputs[0],
                   chained && later != nullptr ? later : buffers.outputs[0], buffers.kept + kept, images,
                   stream);
    kept += launch.taps_by_value ? 0 : launch.taps.size();
  }
}

/// Why this tuning cannot compute the problem, or an empty string if it can.
inline std::string refusal_of(const Problem& problem, const Tuning& tuning) {
  const Filter& filter = problem.filter;
  const std::string name =
      "the " + std::to_string(filter.width) + 'x' + std::to_string(filter.height) + " filter";
  const std::size_t bytes = filter.taps.size() * sum_bytes(problem.type);
  if (launches::keeps_taps_constant(tuning) && bytes > kConstantMemoryBytes)
    return name + " takes " + std::to_string(bytes) + " bytes, more than constant memory's 64 KB";
  return fits(problem, tuning) ? "" : name + " does not suit this configuration";
}

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  runtime::Job job;
  job.input_bytes = job.output_bytes = {image_bytes(problem)};
  job.refusal = refusal_of(problem, tuning);
  if (!job.refusal.empty()) return job;
  if (tuning.variant == Variant::kFft) return fft_job(problem, tuning);

  const auto all = std::make_shared<const std::vector<Launch>>(launches_of(problem, tuning, true));
  if (all->size() > 1)
    job.scratch_bytes = image_bytes(problem) / element_bytes(problem.type) * sum_bytes(problem.type);
  job.enqueue = [all, unaligned = launches_of(problem, tuning, false),
                 chained = tuning.variant == Variant::kSeparable](
                    runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t images,
                    runtime::Stream stream) {
    enqueue_all(backend, runtime::are_aligned(buffers.inputs[0], buffers.outputs[0]) ? *all : unaligned,
                chained, buffers, images, stream);
  };
  if (all->front().taps_by_value) return job;

  for (const Launch& launch : *all) job.kept_bytes += launch.taps.size();
  job.prepare = [all](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t /*images*/,
                      runtime::Stream stream) {
    std::size_t kept = 0;
    for (const Launch& launch : *all) {
      backend.copy(buffers.kept + kept, launch.taps.data(), launch.taps.size(), stream);
      kept += launch.taps.size();
    }
  };
  return job;
}

}  // namespace gtune::conv
