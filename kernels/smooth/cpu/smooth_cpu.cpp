#include "kernels/smooth/cpu/smooth_cpu.hpp"

#include <omp.h>

#include <stdexcept>

#include "kernels/common/cpu_loops.hpp"
#include "kernels/common/portable.hpp"
#include "kernels/smooth/cpu/tile.hpp"

namespace gtune::smooth {
namespace {

/// The width of a tile in its workspace, without the halo. On Zen 3, 1 KB is as fast and 4 KB is up to 20%
/// slower.
constexpr std::int64_t kStripBytes = 2048;
/// Between passes, small images wait in groups of about this much per thread, so that they stay in cache.
constexpr std::int64_t kGroupBytesPerThread = 256 << 10;
/// Larger values are no faster, and these limits bound the workspace.
constexpr int kMaxDepth = 64;
constexpr int kMaxBandRows = 2048;

/// Where piece `index` starts when `total` is cut into `pieces` that differ by at most one.
std::int64_t cut(std::int64_t total, std::int64_t pieces, std::int64_t index) {
  return total * index / pieces;
}

class CpuSmoother {
 public:
  CpuSmoother(const Problem& problem, const CpuConfig& config)
      : problem_{problem},
        threads_{config.threads},
        kernel_{tile_kernel(problem.arithmetic, usable_instruction_sets().back())},
        image_bytes_{static_cast<std::int64_t>(image_bytes(problem))},
        passes_{divide_up<std::int64_t>(problem.rounds, std::min(config.depth, kMaxDepth))},
        depth_{passes_ == 0 ? 0 : divide_up<std::int64_t>(problem.rounds, passes_)},
        strips_{divide_up<std::int64_t>(problem.width, kStripBytes / cell_bytes(problem.arithmetic))},
        fewest_bands_{divide_up<std::int64_t>(problem.height, std::min(config.band_rows, kMaxBandRows))},
        group_images_{std::max<std::int64_t>(threads_ * kGroupBytesPerThread / image_bytes_, 1)} {
    const std::int64_t pitch =
        pitch_bytes(problem.arithmetic, divide_up<std::int64_t>(problem.width, strips_), depth_);
    const std::int64_t rows = divide_up<std::int64_t>(problem.height, fewest_bands_) + 2 * depth_;
    for (int thread = 0; thread < threads_; ++thread) workspaces_.emplace_back(rows * pitch / kLineBytes);
    if (passes_ > 1)
      between_passes_.resize(divide_up<std::int64_t>(group_images_ * image_bytes_, kLineBytes));
  }

  void run(const std::byte* in, std::byte* out, std::int64_t batch) {
    if (batch <= 0) return;
    if (passes_ == 0) return copy(in, out, batch * image_bytes_);
    const std::int64_t group = passes_ == 1 ? batch : group_images_;
    for (std::int64_t first = 0; first < batch; first += group) {
      run_group(in + first * image_bytes_, out + first * image_bytes_, std::min(group, batch - first));
    }
  }

 private:
  void copy(const std::byte* in, std::byte* out, std::int64_t bytes) const {
    share_out(bytes > kGroupBytesPerThread ? threads_ : 1, bytes,
              [=](std::size_t first, std::size_t end) { std::memcpy(out + first, in + first, end - first); });
  }

  /// Passes alternate between `out` and a spare buffer, starting so that the last one lands in `out`.
  void run_group(const std::byte* in, std::byte* out, std::int64_t images) {
    auto* spare = reinterpret_cast<std::byte*>(between_passes_.data());
    for (std::int64_t pass = 0; pass < passes_; ++pass) {
      std::byte* target = (passes_ - pass) % 2 == 1 ? out : spare;
      run_pass(in, target, images,
               cut(problem_.rounds, passes_, pass + 1) - cut(problem_.rounds, passes_, pass));
      in = target;
    }
  }

  /// When there are few tiles, this adds bands until all threads get the same number, unless the halo would
  /// outweigh a band.
  [[nodiscard]] std::int64_t bands_for(std::int64_t images) const {
    constexpr std::int64_t kPlentyPerThread = 8;
    const auto balanced = [&](std::int64_t tiles) {
      return tiles % threads_ == 0 || tiles >= kPlentyPerThread * threads_;
    };
    std::int64_t bands = fewest_bands_;
    while (!balanced(images * strips_ * bands) && problem_.height / (bands + 1) >= 2 * depth_) ++bands;
    return bands;
  }

  void run_pass(const std::byte* in, std::byte* out, std::int64_t images, std::int64_t rounds) {
    const std::int64_t bands = bands_for(images);
    const std::int64_t tiles = images * bands * strips_;
    // Dynamic scheduling suits cores of unequal speed. Tiny tiles are handed out in groups to keep it cheap.
    const std::int64_t lot = divide_up<std::int64_t>(tiles, std::int64_t{16} * threads_);
#pragma omp parallel for num_threads(threads_) schedule(dynamic, lot) if (tiles > 1)
    for (std::int64_t index = 0; index < tiles; ++index) {
      const std::int64_t strip = index % strips_;
      const std::int64_t band = index / strips_ % bands;
      const std::int64_t image = index / strips_ / bands;
      const std::int64_t left = cut(problem_.width, strips_, strip);
      const std::int64_t top = cut(problem_.height, bands, band);
      const Tile tile{.in = in + image * image_bytes_,
                      .out = out + image * image_bytes_,
                      .image_width = problem_.width,
                      .image_height = problem_.height,
                      .left = left,
                      .top = top,
                      .width = cut(problem_.width, strips_, strip + 1) - left,
                      .height = cut(problem_.height, bands, band + 1) - top,
                      .rounds = rounds};
      kernel_(tile, reinterpret_cast<std::byte*>(workspaces_[omp_get_thread_num()].data()));
    }
  }

  Problem problem_;
  int threads_;
  TileKernel kernel_;
  std::int64_t image_bytes_;
  std::int64_t passes_;
  std::int64_t depth_;  ///< The most rounds in one pass, once they are spread evenly.
  std::int64_t strips_;
  std::int64_t fewest_bands_;
  std::int64_t group_images_;
  std::vector<std::vector<CacheLine>> workspaces_;
  std::vector<CacheLine> between_passes_;
};

}  // namespace

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config) {
  if (!runtime::is_valid_size(problem.width, problem.height))
    throw std::invalid_argument{"width and height must be from 1 to 2^30"};
  if (problem.rounds < 0) throw std::invalid_argument{"rounds must not be negative"};
  if (std::min({config.threads, config.depth, config.band_rows}) < 1)
    throw std::invalid_argument{"threads, depth and band_rows must be at least 1"};
  return running<CpuSmoother>(problem, config);
}

}  // namespace gtune::smooth
