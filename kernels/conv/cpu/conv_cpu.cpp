#include "kernels/conv/cpu/conv_cpu.hpp"

#include <array>
#include <stdexcept>

#include "kernels/common/portable.hpp"
#include "kernels/conv/cpu/tile.hpp"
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

struct alignas(kLineBytes) Line {
  std::array<std::byte, kLineBytes> bytes;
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
  return portable_kernel(type);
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

}  // namespace

struct CpuConvolver::State {
  CpuConfig config;
  TileKernel kernel = nullptr;
  Sweep sweep;
  std::int64_t image_bytes = 0;
  std::int64_t strip_width = 0;
  std::vector<std::vector<Line>> workspaces;
};

CpuConvolver::CpuConvolver(const Problem& problem, const CpuConfig& config, InstructionSet instructions)
    : state_{std::make_unique<State>()} {
  const Filter& filter = problem.filter;
  if (!runtime::is_valid_size(problem.width, problem.height))
    throw std::invalid_argument{"width and height must be from 1 to 2^30"};
  if (std::min(filter.width, filter.height) < 1 ||
      std::ssize(filter.taps) != std::int64_t{filter.width} * filter.height)
    throw std::invalid_argument{"a filter must have width times height taps, and at least one"};
  if (std::min(config.threads, config.band_rows) < 1)
    throw std::invalid_argument{"threads and band_rows must be at least 1"};

  const std::int64_t real_bytes = problem.type == ElementType::kF64 ? 8 : 4;
  const std::int64_t strip = strip_width(problem, real_bytes);
  // An odd number of lines spreads a column of the workspace over the cache's sets.
  const std::int64_t row_lines = (divide_up((strip + filter.width - 1) * real_bytes, kLineBytes) + 1) | 1;
  const auto factors = config.factored ? factors_of(filter, problem.type) : std::nullopt;
  *state_ = {.config = config,
             .kernel = kernel_for(problem.type, instructions),
             .sweep = {.image_width = problem.width,
                       .image_height = problem.height,
                       .border = problem.border,
                       .first = factors ? stencil_of(factors->row) : Stencil{},
                       .last = stencil_of(factors ? factors->column : filter),
                       .pitch = row_lines * kLineBytes / real_bytes},
             .image_bytes = static_cast<std::int64_t>(image_bytes(problem)),
             .strip_width = strip};
  for (int thread = 0; thread < config.threads; ++thread)
    state_->workspaces.emplace_back(row_lines * workspace_rows(filter.height));
}

CpuConvolver::~CpuConvolver() = default;

void CpuConvolver::run(const std::byte* in, std::byte* out, std::int64_t images) {
  State& state = *state_;
  const Sweep& sweep = state.sweep;
  const std::int64_t strips = divide_up(sweep.image_width, state.strip_width);
  const std::int64_t rows = images * strips * sweep.image_height;
  const std::int64_t threads =
      std::clamp<std::int64_t>(rows / state.config.band_rows, 1, state.config.threads);
  // The rows of all strips are numbered consecutively, and each thread takes one range of them. This loads
  // the fewest halos, and a chain of filters finds its rows still in that thread's cache.
#pragma omp parallel for num_threads(state.config.threads) schedule(static, 1) if (threads > 1)
  for (std::int64_t share = 0; share < threads; ++share) {
    auto* workspace = reinterpret_cast<std::byte*>(state.workspaces[share].data());
    const std::int64_t end = rows * (share + 1) / threads;
    for (std::int64_t row = rows * share / threads; row < end;) {
      const std::int64_t strip = row / sweep.image_height;
      const std::int64_t offset = strip / strips * state.image_bytes;
      const std::int64_t left = strip % strips * state.strip_width;
      const std::int64_t top = row % sweep.image_height;
      const std::int64_t width = std::min(state.strip_width, sweep.image_width - left);
      const std::int64_t height = std::min(end - row, sweep.image_height - top);
      state.kernel(sweep, {in + offset, out + offset, left, top, width, height}, workspace);
      row += height;
    }
  }
}

}  // namespace gtune::conv
