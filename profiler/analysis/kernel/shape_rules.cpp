// Launches that leave part of the GPU empty. The three rules exclude each other.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "db/records/metrics.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"

namespace gtune {
namespace {

Evidence of_launch(std::string name, double value, Unit unit = Unit::kCount) {
  return {std::move(name), value, unit, EvidenceSource::kLaunch};
}

/// How a launch lies on the GPU.
struct Spread {
  double blocks = 0;
  double processors = 0;
  double block_warps = 0;
  std::optional<Occupancy> occupancy;

  /// If the occupancy is unknown, each multiprocessor is assumed to hold one block.
  [[nodiscard]] double wave_blocks() const { return processors * (occupancy ? occupancy->blocks : 1); }
  [[nodiscard]] double waves() const { return blocks / wave_blocks(); }
  [[nodiscard]] double warps_per_processor() const { return blocks * block_warps / processors; }
};

std::optional<Spread> spread_of(const KernelCase& kernel) {
  const std::optional<LaunchShape>& launch = kernel.facts.launch;
  if (!launch || launch->blocks() < 1 || kernel.gpu.processors < 1) return std::nullopt;
  return Spread{static_cast<double>(launch->blocks()), static_cast<double>(kernel.gpu.processors),
                std::ceil(static_cast<double>(launch->threads()) / kWarpThreads),
                occupancy_of(*launch, kernel.gpu)};
}

/// The share of stalls that more warps would hide.
double hideable_waits(const KernelCase& kernel) {
  return kernel.waiting({metric::kMemoryWait, metric::kSharedWait, metric::kResultWait});
}

/// Kernels on tensor cores hide latency by asynchronous copies, and are fastest with few warps.
bool lacks_warps(const KernelCase& kernel) {
  constexpr double kBusyEnough = 0.7;
  constexpr double kMostOfTheTime = 0.6;
  return kernel.has_counts_for(FindingId::kLowOccupancy) &&
         kernel.utilization.busiest().share < kBusyEnough && !kernel.runs_on_tensor_cores() &&
         hideable_waits(kernel) >= kMostOfTheTime;
}

/// What would be left of the time with a grid that fills the GPU; absent unless the grid is small.
std::optional<double> remaining_with_full_grid(const KernelCase& kernel, const Spread& spread) {
  const double used = spread.blocks / spread.processors;
  const double with_all_processors = used <= kSmallGridPart ? used : 1;
  double remaining = with_all_processors;
  if (spread.occupancy && spread.waves() <= 0.5) {
    const double fill = spread.warps_per_processor() / spread.occupancy->most_warps;
    if (fill <= 1.0 / 3 && lacks_warps(kernel)) {
      const double fill_where_used = fill / std::min(1.0, used);
      remaining *= 1 - hideable_waits(kernel) * (1 - fill_where_used);
    } else if (!kernel.has_counts_for(FindingId::kLowOccupancy)) {
      remaining = std::min(remaining, spread.warps_per_processor() / kSchedulers);
    }
  }
  return remaining < 1 ? std::optional{remaining} : std::nullopt;
}

std::optional<Bottleneck> few_warps_fit(const KernelCase& kernel, const Spread& spread) {
  if (!spread.occupancy || spread.occupancy->occupancy() > 0.5 || spread.waves() < 1 ||
      !lacks_warps(kernel)) {
    return std::nullopt;
  }
  const LaunchShape& launch = *kernel.facts.launch;
  const Occupancy& occupancy = *spread.occupancy;
  Bottleneck bottleneck{.evidence = {of_launch("warps that fit", occupancy.warps),
                                     counted_share("time that warps wait", hideable_waits(kernel)),
                                     busy_share(kernel.utilization.busiest())},
                        .remaining = std::max(kernel.remaining_when_full(),
                                              1 - hideable_waits(kernel) * (1 - occupancy.occupancy())),
                        .utilization = kernel.utilization};
  // Fewer registers bring spills, but the other limits can be lifted in full. The rate then grows with the
  // warps, until it nears the peak of a resource.
  if (occupancy.limiter != Limiter::kRegisters)
    bottleneck.remaining =
        std::min(bottleneck.remaining, std::hypot(occupancy.occupancy(), kernel.remaining_when_full()));
  std::string reason;
  switch (occupancy.limiter) {
    case Limiter::kRegisters:
      reason = fmt::format("{} registers per thread", launch.registers);
      bottleneck.evidence.push_back(of_launch("registers", launch.registers));
      bottleneck.advice = "Keep fewer values in each thread, or cap its registers with __launch_bounds__.";
      break;
    case Limiter::kSharedMemory:
      reason = fmt::format("{} of shared memory per block", format_bytes(launch.shared_bytes));
      bottleneck.evidence.push_back(of_launch("shared memory", launch.shared_bytes, Unit::kBytes));
      bottleneck.advice = "Use less shared memory in each block, or share it among more threads.";
      break;
    case Limiter::kBlocks:
    case Limiter::kWarps:
      reason = fmt::format("blocks of {} threads", launch.threads());
      bottleneck.evidence.push_back(of_launch("threads per block", static_cast<double>(launch.threads())));
      bottleneck.advice = "Launch blocks of 128 or 256 threads.";
  }
  bottleneck.claim = fmt::format(
      "With {}, a multiprocessor holds {} of its {} warps. The warps stall for {} of the time, and they are "
      "too few to hide that latency.",
      reason, occupancy.warps, occupancy.most_warps, format_share(hideable_waits(kernel)));
  return bottleneck;
}

}  // namespace

std::optional<Bottleneck> find_small_grid(const KernelCase& kernel) {
  const std::optional<Spread> spread = spread_of(kernel);
  const std::optional<double> remaining = spread ? remaining_with_full_grid(kernel, *spread) : std::nullopt;
  if (!remaining) return std::nullopt;
  const LaunchShape& launch = *kernel.facts.launch;
  Bottleneck bottleneck{
      .claim =
          fmt::format("The grid of {} x {} threads is too small for {} multiprocessors: {}.", launch.blocks(),
                      launch.threads(), kernel.gpu.processors,
                      spread->blocks < spread->processors
                          ? fmt::format("{} of them get no block", kernel.gpu.processors - launch.blocks())
                          : fmt::format("each gets {} warps", format_number(spread->warps_per_processor()))),
      .evidence = {of_launch("blocks", spread->blocks),
                   of_launch("blocks that fit at once", spread->wave_blocks())},
      .advice = fmt::format(
          "Spread the work over at least {} blocks, or batch launches that do not depend on each other.",
          format_number(spread->wave_blocks())),
      .remaining = std::max(*remaining, kernel.remaining_when_full()),
      .utilization = kernel.utilization};
  if (kernel.has_counts_for(FindingId::kSmallGrid))
    bottleneck.evidence.push_back(busy_share(kernel.utilization.busiest()));
  return bottleneck;
}

std::optional<Bottleneck> find_tail_wave(const KernelCase& kernel) {
  // Every launch ends a little unevenly.
  constexpr double kUneven = 0.85;
  const std::optional<Spread> spread = spread_of(kernel);
  if (!spread || spread->blocks <= spread->processors || remaining_with_full_grid(kernel, *spread) ||
      few_warps_fit(kernel, *spread)) {
    return std::nullopt;
  }
  const double per_processor = spread->blocks / spread->processors;
  // Blocks run faster on an emptier multiprocessor, so without counters only its number of blocks is held
  // against it.
  double evenness = per_processor / std::ceil(per_processor);
  Bottleneck bottleneck{
      .evidence = {of_launch("blocks", spread->blocks), of_launch("waves", spread->waves())},
      .utilization = kernel.utilization};
  const double wave_fill = spread->waves() > 1 ? spread->waves() / std::ceil(spread->waves()) : evenness;
  if (kernel.has_counts_for(FindingId::kTailWave) && kernel[metric::kMostActiveCycles] > 0) {
    evenness = kernel[metric::kActiveCycles] / kernel[metric::kMostActiveCycles];
    bottleneck.evidence.push_back(counted_share("time that a multiprocessor has work", evenness));
    // A thin last wave on every multiprocessor costs time only if the kernel needs its warps.
    if (spread->occupancy && spread->waves() > 1 && lacks_warps(kernel)) {
      const double warp_fill = evenness * kernel[metric::kResidentWarps] / spread->occupancy->warps;
      evenness = std::min(evenness, std::max(wave_fill, warp_fill));
    }
  }
  bottleneck.remaining = std::max(evenness, kernel.remaining_when_full());
  if (bottleneck.remaining > kUneven) return std::nullopt;
  if (wave_fill <= kUneven) {
    const double round = spread->waves() > 1 ? spread->wave_blocks() : spread->processors;
    bottleneck.claim = fmt::format(
        "The {} blocks run in waves of {}. The last wave has only {}, so it leaves part of the GPU idle.",
        format_number(spread->blocks), format_number(round), format_number(std::fmod(spread->blocks, round)));
    bottleneck.advice = fmt::format("Launch many more blocks with less work each, or a multiple of {}.",
                                    format_number(round));
  } else {
    bottleneck.claim = fmt::format(
        "The blocks end unevenly, so a multiprocessor is idle for {} of the time while the last blocks run.",
        format_share(1 - evenness));
    bottleneck.advice = "Split the longest blocks' work, or start them first.";
  }
  return bottleneck;
}

std::optional<Bottleneck> find_low_occupancy(const KernelCase& kernel) {
  const std::optional<Spread> spread = spread_of(kernel);
  return spread ? few_warps_fit(kernel, *spread) : std::nullopt;
}

}  // namespace gtune
