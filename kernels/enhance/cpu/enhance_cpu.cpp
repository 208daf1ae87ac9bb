#include "kernels/enhance/cpu/enhance_cpu.hpp"

#include <algorithm>

#include "kernels/histogram/cpu/histogram_cpu.hpp"

namespace gtune::enhance {
namespace {

constexpr std::int64_t kGroupBytesPerThread = 256 << 10;
/// Fewer pixels do not pay for waking a thread.
constexpr std::int64_t kPixelsForThread = 1 << 16;

}  // namespace

CpuEnhancer::CpuEnhancer(const Problem& problem, const smooth::CpuConfig& config)
    : problem_{problem},
      threads_{config.threads},
      group_{std::max<std::int64_t>(
          threads_ * kGroupBytesPerThread / (problem.pixels() + histogram::kTableBytes), 1)},
      counts_(group_) {
  if (const auto convolution = convolution_of(problem)) {
    convolver_ = std::make_unique<conv::CpuConvolver>(*convolution, conv::CpuConfig{.threads = threads_});
    if (problem.chain.rounds > 1) between_rounds_.resize(group_ * problem.pixels());
  } else {
    smoother_ = std::make_unique<smooth::CpuSmoother>(
        smooth::Problem{smooth::Arithmetic::kU8, problem.width, problem.height, problem.chain.rounds},
        config);
  }
}

void CpuEnhancer::run(const std::byte* in, std::byte* out, std::int64_t frames) {
  for (std::int64_t first = 0; first < frames; first += group_) {
    const std::int64_t count = std::min(group_, frames - first);
    const std::byte* from = in + first * problem_.pixels();
    std::byte* to = out + first * problem_.pixels();
    if (problem_.chain.rounds > 0) {
      filter(from, to, count);
      from = to;
    }
    map(reinterpret_cast<const std::uint8_t*>(from), reinterpret_cast<std::uint8_t*>(to), count);
  }
}

void CpuEnhancer::filter(const std::byte* in, std::byte* out, std::int64_t frames) {
  if (smoother_) return smoother_->run(in, out, frames);
  for (int left = problem_.chain.rounds; left > 0; --left) {
    std::byte* to = left % 2 == 1 ? out : between_rounds_.data();
    convolver_->run(in, to, frames);
    in = to;
  }
}

void CpuEnhancer::map(const std::uint8_t* in, std::uint8_t* out, std::int64_t frames) {
  const std::int64_t pixels = problem_.pixels();
  if (problem_.needs_histogram())
    histogram::count_on_cpu({.threads = threads_}, in, pixels, frames,
                            reinterpret_cast<std::uint32_t*>(counts_.data()));

  const std::int64_t pieces = std::clamp<std::int64_t>(pixels / kPixelsForThread, 1, threads_);
#pragma omp parallel for num_threads(threads_) if (frames * (pixels + kBins) >= 2 * kPixelsForThread)
  for (std::int64_t index = 0; index < frames * pieces; ++index) {
    const std::int64_t begin = pixels * index / pieces;
    const std::int64_t end = pixels * (index + 1) / pieces;
    look_up(instructions_, table_of(problem_.chain.curve, counts_[index / pieces]), in + begin, out + begin,
            end - begin);
  }
}

}  // namespace gtune::enhance
