// Convolution by overlap-save.
#pragma once

#include <memory>

#include "kernels/conv/launches.hpp"

namespace gtune::conv {

/// An FFT adds this fraction of the full scale to a byte before rounding. It exceeds the FFT's error.
constexpr double kTieNudge = 0x1p-20;

/// Arrays go through all five steps in groups that can stay in L2. A group is part of one image, or a number
/// of whole images that is a power of two. This lets `prepare` make cuFFT's plans for calls of any size.
class FftSteps {
 public:
  FftSteps(const Problem& problem, const Tuning& tuning)
      : type_{problem.type},
        image_bytes_{image_bytes(problem)},
        pass_{launches::pass_of(problem, launches::whole(problem.filter))},
        gain_{gain_of(problem.filter)},
        direct_taps_{launches::taps_of(problem, launches::whole(problem.filter))} {
    Filter filter = problem.filter;
    tiling_.tile_width = side_for(problem.width + filter.width - 1, tuning.tile);
    tiling_.tile_height = side_for(problem.height + filter.height - 1, tuning.tile);
    tiling_.across = divide_up(problem.width, tiling_.tile_width - filter.width + 1);
    const std::int64_t down = divide_up(problem.height, tiling_.tile_height - filter.height + 1);
    arrays_ = divide_up<std::int64_t>(tiling_.across * down, 2);
    const auto most = static_cast<std::int64_t>(std::clamp<std::size_t>(
        (static_cast<std::size_t>(tuning.group_mib) << 20U) / array_bytes(), 1, runtime::kMaxGridSide));
    tiling_.arrays_per_image = static_cast<int>(divide_up(arrays_, divide_up(arrays_, most)));
    most_images_ = std::max<std::int64_t>(most / arrays_, 1);

    for (double& tap : filter.taps) tap /= cells();
    taps_ = launches::laid_out(filter, launches::whole(filter), type_, 0, filter.width);
  }

  [[nodiscard]] int cells() const { return tiling_.tile_width * tiling_.tile_height; }
  /// Kept memory holds one group's arrays, the spectrum, the memory of the accuracy checks, and the taps for
  /// the spectrum. The arrays are not scratch, because scratch grows with the batch.
  [[nodiscard]] std::size_t kept_bytes() const { return taps_offset() + taps_.size(); }

  void prepare(runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t images,
               runtime::Stream stream) const {
    std::byte* spectrum = buffers.kept + spectrum_offset();
    // Gathered as an image of one tile, the taps come out padded with zeros.
    std::byte* taps = buffers.kept + taps_offset();
    backend.copy(taps, taps_.data(), taps_.size(), stream);
    backend.copy(buffers.kept + direct_taps_offset(), direct_taps_.data(), direct_taps_.size(), stream);
    const Problem as_image{type_, pass_.filter_width, pass_.filter_height, {1, 1, {}}, Border::kZero};
    backend.launch(kernel("fft_gather", sum_type(type_)), geometry(1, 1), stream, taps, spectrum,
                   launches::pass_of(as_image, launches::whole(as_image.filter)),
                   FftTiling{tiling_.tile_width, tiling_.tile_height, 1, 0, 1},
                   static_cast<PixelRange*>(nullptr));
    backend.fft(transform(1, false), spectrum, stream);

    backend.zero(buffers.kept, group_bytes(images), stream);
    for (int group = group_for(images); group > 0; group /= 2) {
      for (const bool inverse : {false, true})
        backend.fft(transform(group * tiling_.arrays_per_image, inverse), buffers.kept, stream);
    }
  }

  void enqueue(runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t images,
               runtime::Stream stream) const {
    const runtime::Kernel gather = kernel("fft_gather", type_);
    const runtime::Kernel multiply = kernel("fft_multiply", sum_type(type_));
    const runtime::Kernel scatter = kernel("fft_scatter", type_);
    const std::byte* spectrum = buffers.kept + spectrum_offset();
    const FftChecks checks = checks_in(buffers.kept);
    const auto nudge = static_cast<float>(kTieNudge * 255 * gain_);
    FftTiling tiling = tiling_;
    for (std::int64_t image = 0; image < images; image += group_for(images - image)) {
      const int group = group_for(images - image);
      const std::size_t offset = image_bytes_ * static_cast<std::size_t>(image);
      const runtime::Geometry all = geometry(tiling.arrays_per_image, group);
      for (tiling.first_array = 0; tiling.first_array < arrays_;
           tiling.first_array += tiling.arrays_per_image) {
        backend.launch(gather, all, stream, buffers.inputs[0] + offset, buffers.kept, pass_, tiling,
                       checks.ranges);
        backend.fft(transform(group * tiling.arrays_per_image, false), buffers.kept, stream);
        backend.launch(multiply, all, stream, spectrum, buffers.kept, tiling, checks);
        backend.fft(transform(group * tiling.arrays_per_image, true), buffers.kept, stream);
        backend.launch(scatter, all, stream, buffers.kept, buffers.inputs[0] + offset,
                       buffers.outputs[0] + offset, pass_, tiling, checks, nudge);
      }
    }
  }

 private:
  /// A tile is no larger than the padded image needs.
  static int side_for(int padded, int tile) {
    int side = 2;
    while (side < std::min(padded, tile)) side *= 2;
    return std::min(side, tile);
  }

  static runtime::Kernel kernel(const char* name, ElementType type) {
    return launches::kernel("fft", name, runtime::kernel_type(type), {});
  }

  [[nodiscard]] std::size_t array_bytes() const { return 2 * element_bytes(sum_type(type_)) * cells(); }

  [[nodiscard]] int group_for(std::int64_t images) const {
    int group = 1;
    while (group <= std::min(images, most_images_) / 2) group *= 2;
    return group;
  }

  [[nodiscard]] std::size_t group_bytes(std::int64_t images) const {
    return array_bytes() * tiling_.arrays_per_image * group_for(images);
  }
  [[nodiscard]] std::size_t spectrum_offset() const { return group_bytes(most_images_); }
  [[nodiscard]] std::size_t most_arrays() const { return spectrum_offset() / array_bytes(); }
  [[nodiscard]] std::size_t ranges_offset() const { return spectrum_offset() + array_bytes(); }
  [[nodiscard]] std::size_t limits_offset() const {
    return ranges_offset() + most_arrays() * blocks() * (kFftThreads / kWarpSize) * sizeof(PixelRange);
  }
  [[nodiscard]] std::size_t direct_taps_offset() const {
    return limits_offset() + most_arrays() * 2 * sum_bytes(type_);
  }
  [[nodiscard]] std::size_t taps_offset() const { return direct_taps_offset() + direct_taps_.size(); }

  [[nodiscard]] FftChecks checks_in(std::byte* kept) const {
    if (type_ == ElementType::kU8) return {};
    return {reinterpret_cast<PixelRange*>(kept + ranges_offset()), kept + limits_offset(),
            kept + direct_taps_offset(), gain_};
  }

  [[nodiscard]] int blocks() const {
    return divide_up(tiling_.tile_width * divide_up(tiling_.tile_height, kFftCellsPerThread), kFftThreads);
  }

  [[nodiscard]] runtime::Geometry geometry(int arrays, int images) const {
    runtime::Extent grid = launches::extent(blocks(), arrays);
    grid.z = static_cast<unsigned>(images);
    return {grid, launches::extent(kFftThreads, 1), 0};
  }

  [[nodiscard]] runtime::Fft transform(int arrays, bool inverse) const {
    return {tiling_.tile_width, tiling_.tile_height, arrays, inverse, type_ == ElementType::kF64};
  }

  ElementType type_;
  std::size_t image_bytes_;
  Pass pass_;
  double gain_;
  std::vector<std::byte> direct_taps_;
  FftTiling tiling_{};
  std::int64_t arrays_ = 0;  ///< The number in one image.
  std::int64_t most_images_ = 1;
  std::vector<std::byte> taps_;  ///< Divided by the tile's size, which the inverse transform does not do.
};

inline runtime::Job fft_job(const Problem& problem, const Tuning& tuning) {
  const auto steps = std::make_shared<const FftSteps>(problem, tuning);
  runtime::Job job;
  job.input_bytes = job.output_bytes = {image_bytes(problem)};
  job.kept_bytes = steps->kept_bytes();
  job.prepare = [steps](auto&&... arguments) { steps->prepare(arguments...); };
  job.enqueue = [steps](auto&&... arguments) { steps->enqueue(arguments...); };
  return job;
}

}  // namespace gtune::conv
