#include "kernels/conv/cpu/conv_cpu.hpp"

#include <stdexcept>

#include "kernels/conv/cpu/tile_loops.hpp"
#include "kernels/conv/factors.hpp"

namespace gtune::conv {
namespace {

using namespace cpu;

/// The rows that a tile keeps should fit in L2.
constexpr std::int64_t kWorkspaceBytes = 256 << 10;
/// For u8 under a small filter they should fit in L1. Wider pixels would lose as much by reading memory in
/// short runs.
constexpr std::int64_t kSmallWorkspaceBytes = 24 << 10;
constexpr int kMaxSmallFilterHeight = 9;
constexpr std::int64_t kMaxStripBytes = 8 << 10;

template <class Pixel>
struct OneLane {
  using Vector = RealFor<Pixel>;
  static constexpr int kCount = 1;

  static Vector splat(Vector value) { return value; }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return std::fma(a, b, c); }
  static Vector widen(const std::byte* pixels) { return load_pixel<Pixel>(pixels); }
  template <int Vectors>
  static void narrow(const Vector (&sums)[Vectors], std::byte* pixels) {
    for (int v = 0; v < Vectors; ++v) store_pixel<Pixel>(sums[v], pixels + v * sizeof(Pixel));
  }
};

Stencil stencil_of(const Filter& filter) {
  const auto& taps = filter.taps;
  return {filter.width, filter.height, {{taps.rbegin(), taps.rend()}, {taps.rbegin(), taps.rend()}}};
}

TileKernel kernel_for(ElementType type, [[maybe_unused]] InstructionSet instructions) {
#if defined(__x86_64__)
  if (instructions == InstructionSet::kAvx512) return avx512_kernel(type);
  if (instructions == InstructionSet::kAvx2) return avx2_kernel(type);
#endif
  return kernel_with<OneLane>(type);
}

/// A strip's width is a multiple of a block of the widest vectors, unless one strip covers the image.
std::int64_t strip_width(const Problem& problem, std::int64_t real_bytes) {
  const std::int64_t block = kBlockVectors * kLineBytes / real_bytes;
  const int height = problem.filter.height;
  const std::int64_t bytes = problem.type == ElementType::kU8 && height <= kMaxSmallFilterHeight
                                 ? kSmallWorkspaceBytes / workspace_rows(height)
                                 : std::min(kMaxStripBytes, kWorkspaceBytes / height);
  const std::int64_t widest = std::max(bytes / real_bytes, block);
  const std::int64_t even =
      divide_up<std::int64_t>(problem.width, divide_up<std::int64_t>(problem.width, widest));
  return std::min<std::int64_t>(divide_up(even, block) * block, problem.width);
}

class CpuConvolver {
 public:
  CpuConvolver(const Problem& problem, const CpuConfig& config, InstructionSet instructions)
      : config_{config},
        kernel_{kernel_for(problem.type, instructions)},
        image_bytes_{static_cast<std::int64_t>(image_bytes(problem))} {
    const Filter& filter = problem.filter;
    const std::int64_t real_bytes = problem.type == ElementType::kF64 ? 8 : 4;
    strip_width_ = strip_width(problem, real_bytes);
    // An odd number of lines spreads a column of the workspace over the cache's sets.
    const std::int64_t row_lines =
        (divide_up((strip_width_ + filter.width - 1) * real_bytes, kLineBytes) + 1) | 1;
    const auto factors = config.factored ? factors_of(filter, problem.type) : std::nullopt;
    sweep_ = {.image_width = problem.width,
              .image_height = problem.height,
              .border = problem.border,
              .first = factors ? stencil_of(factors->row) : Stencil{},
              .last = stencil_of(factors ? factors->column : filter),
              .pitch = row_lines * kLineBytes / real_bytes};
    for (int thread = 0; thread < config.threads; ++thread)
      workspaces_.emplace_back(row_lines * workspace_rows(filter.height));
  }

  void run(const std::byte* in, std::byte* out, std::int64_t images) {
    const std::int64_t strips = divide_up(sweep_.image_width, strip_width_);
    const std::int64_t rows = images * strips * sweep_.image_height;
    const std::int64_t threads = std::clamp<std::int64_t>(rows / config_.band_rows, 1, config_.threads);
    // The rows of all strips are numbered consecutively, and each thread takes one range of them. This loads
    // the fewest halos, and a chain of filters finds its rows still in that thread's cache.
#pragma omp parallel for num_threads(config_.threads) schedule(static, 1) if (threads > 1)
    for (std::int64_t share = 0; share < threads; ++share) {
      auto* workspace = reinterpret_cast<std::byte*>(workspaces_[share].data());
      const std::int64_t end = rows * (share + 1) / threads;
      for (std::int64_t row = rows * share / threads; row < end;) {
        const std::int64_t strip = row / sweep_.image_height;
        const std::int64_t offset = strip / strips * image_bytes_;
        const std::int64_t left = strip % strips * strip_width_;
        const std::int64_t top = row % sweep_.image_height;
        const std::int64_t width = std::min(strip_width_, sweep_.image_width - left);
        const std::int64_t height = std::min(end - row, sweep_.image_height - top);
        kernel_(sweep_, {in + offset, out + offset, left, top, width, height}, workspace);
        row += height;
      }
    }
  }

 private:
  CpuConfig config_;
  TileKernel kernel_;
  std::int64_t image_bytes_;
  std::int64_t strip_width_ = 0;
  Sweep sweep_;
  std::vector<std::vector<CacheLine>> workspaces_;
};

}  // namespace

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config, InstructionSet instructions) {
  const Filter& filter = problem.filter;
  if (!runtime::is_valid_size(problem.width, problem.height))
    throw std::invalid_argument{"width and height must be from 1 to 2^30"};
  if (std::min(filter.width, filter.height) < 1 ||
      std::ssize(filter.taps) != std::int64_t{filter.width} * filter.height)
    throw std::invalid_argument{"a filter must have width times height taps, and at least one"};
  if (std::min(config.threads, config.band_rows) < 1)
    throw std::invalid_argument{"threads and band_rows must be at least 1"};
  return running<CpuConvolver>(problem, config, instructions);
}

}  // namespace gtune::conv
