#include "profiler/analysis/kernel/kernel_case.hpp"

#include <algorithm>
#include <array>

#include "db/records/metrics.hpp"

namespace gtune {
namespace {

/// A counted launch runs alone, so its time includes a start that queued launches overlap.
constexpr double kLoneStartUs = 4;

struct Gauge {
  Resource resource;
  const char* busy_percent;
  double reachable;  ///< Of the peak. On an H100 a copy reaches 91% and cuBLAS 93% of the tensor cores'.
};

constexpr std::array kGauges{Gauge{Resource::kMemory, metric::kMemoryBusy, 0.91},
                             Gauge{Resource::kL2, metric::kL2Busy, 1},
                             Gauge{Resource::kL1, metric::kL1Busy, 1},
                             Gauge{Resource::kConstant, metric::kConstantBusy, 1},
                             Gauge{Resource::kIssue, metric::kIssueBusy, 1},
                             Gauge{Resource::kFloat, metric::kFloatBusy, 1},
                             Gauge{Resource::kInteger, metric::kIntegerBusy, 1},
                             Gauge{Resource::kDouble, metric::kDoubleBusy, 1},
                             Gauge{Resource::kSpecial, metric::kSpecialBusy, 1},
                             Gauge{Resource::kTensor, metric::kTensorBusy, 0.93}};

bool has_all(const Counters& counters, std::initializer_list<const char*> metrics) {
  return std::ranges::all_of(metrics, [&](const char* metric) { return counters.contains(metric); });
}

/// Without these, the busiest resource could be any.
bool has_gauges(const Counters& counters) {
  return has_all(counters, {metric::kNanoseconds, metric::kIssueBusy, metric::kL1Busy, metric::kL2Busy}) &&
         counters.at(metric::kNanoseconds) > 0;
}

/// Between replays CUPTI restores memory, and what it leaves in L2 is written out during the kernel. But a
/// kernel writes no more to memory than to L2.
double memory_us(const KernelCase& kernel) {
  const double busy_us =
      kernel[metric::kMemoryBusy] / 100 * kernel[metric::kNanoseconds] / 1e3 / kGauges[0].reachable;
  if (!has_all(kernel.facts.counters, {metric::kMemoryReadBytes, metric::kMemoryWrittenBytes}))
    return busy_us;
  const double read = kernel[metric::kMemoryReadBytes];
  const double all_written = kernel[metric::kMemoryWrittenBytes];
  const double written = std::min(all_written, kernel.counter(metric::kL2WrittenBytes).value_or(all_written));
  if (read + written <= 0) return 0;
  std::optional<double> gbps = written < read / 2 ? measured_peak(kernel.peaks, peak::kRead) : std::nullopt;
  if (!gbps) gbps = measured_peak(kernel.peaks, peak::kMemory);
  return gbps ? (read + written) / *gbps / 1e3 : busy_us * (read + written) / (read + all_written);
}

/// Replay empties L2, so data that the timed launches found there came from memory for the counted one.
bool replay_was_colder(const KernelCase& kernel) {
  const std::optional<double> read = kernel.counter(metric::kMemoryReadBytes);
  if (!read || !has_all(kernel.facts.counters, {metric::kNanoseconds, metric::kMemoryBusy})) return false;
  const double extra_us = kernel[metric::kNanoseconds] / 1e3 - kernel.facts.time_us;
  return *read + kernel.counter(metric::kMemoryWrittenBytes).value_or(0) <
             static_cast<double>(kernel.gpu.l2_bytes) &&
         extra_us > 0.1 * kernel.facts.time_us && extra_us < memory_us(kernel) + kLoneStartUs;
}

Utilization counted_utilization(const KernelCase& kernel) {
  Utilization utilization;
  if (!has_gauges(kernel.facts.counters)) return utilization;
  const double counted_us = kernel[metric::kNanoseconds] / 1e3;
  // A counted launch may take a little longer than a timed one. A greater difference means other work, and
  // then only its own time fits its counts.
  const bool colder = replay_was_colder(kernel);
  const double span_us =
      std::clamp(kernel.facts.time_us, colder ? 0 : 0.9 * counted_us - kLoneStartUs, counted_us);
  for (const Gauge& gauge : kGauges) {
    const std::optional<double> percent = kernel.counter(gauge.busy_percent);
    if (!percent) continue;
    const double busy_us = gauge.resource == Resource::kMemory
                               ? memory_us(kernel)
                               : *percent / 100 * counted_us / gauge.reachable;
    utilization.set(gauge.resource, std::min(1.0, busy_us / span_us));
  }
  if (!colder) return utilization;
  // L2 was then busy with filling itself too, so its utilization is taken from the bytes that it served.
  utilization.remove(Resource::kMemory);
  const std::optional<double> gbps = measured_peak(kernel.peaks, peak::kL2);
  if (gbps && has_all(kernel.facts.counters, {metric::kL2ReadBytes, metric::kL2WrittenBytes})) {
    const double l2_us = (kernel[metric::kL2ReadBytes] + kernel[metric::kL2WrittenBytes]) / *gbps / 1e3;
    utilization.set(Resource::kL2, std::min(utilization.at(Resource::kL2), l2_us / span_us));
  } else {
    utilization.scale(Resource::kL2, span_us / counted_us);
  }
  return utilization;
}

}  // namespace

void Utilization::scale(Resource resource, double factor) {
  if (const auto found = shares_.find(resource); found != shares_.end())
    found->second *= std::clamp(factor, 0.0, 1.0);
}

bool Utilization::at_least(Resource resource, double share) const {
  return shares_.contains(resource) && at(resource) >= share;
}

ResourceUse Utilization::busiest() const {
  ResourceUse busiest;
  for (const auto& [resource, share] : shares_) {
    if (share > busiest.share) busiest = {resource, share};
  }
  return busiest;
}

KernelCase::KernelCase(const KernelFacts& kernel, const DeviceInfo& device, const Peaks& measured)
    : facts{kernel}, gpu{device}, peaks{measured} {
  utilization = counted_utilization(*this);
}

std::optional<double> KernelCase::counter(const char* metric) const {
  const auto found = facts.counters.find(metric);
  return found != facts.counters.end() ? std::optional{found->second} : std::nullopt;
}

double KernelCase::waiting(std::initializer_list<const char*> waits) const {
  const double all_cycles = counter(metric::kWarpCycles).value_or(0);
  // The time that a colder replay added went into waits for memory.
  const double added_cycles =
      replay_was_colder(*this)
          ? std::min(counter(metric::kMemoryWait).value_or(0),
                     all_cycles * (1 - facts.time_us * 1e3 / (*this)[metric::kNanoseconds]))
          : 0;
  double cycles = 0;
  for (const char* wait : waits) {
    cycles += counter(wait).value_or(0) - (std::string_view{wait} == metric::kMemoryWait ? added_cycles : 0);
  }
  return all_cycles > 0 ? std::min(1.0, cycles / (all_cycles - added_cycles)) : 0;
}

// Plain arithmetic on halves also uses their pipe, but with many more instructions for its cycles.
bool KernelCase::runs_on_tensor_cores() const {
  return utilization.at_least(Resource::kTensor, 0.1) &&
         utilization.at(Resource::kTensor) >= 0.6 * utilization.at(Resource::kIssue);
}

double KernelCase::remaining_when_full() const {
  return std::max(utilization.busiest().share / kFullShare, kShortestKernelUs / facts.time_us);
}

bool has_counters_for(FindingId id, const Counters& counters) {
  using namespace metric;
  if (!has_gauges(counters)) return false;
  switch (id) {
    case FindingId::kLatencyBound:
    case FindingId::kLowOccupancy:  // They claim that nothing is busy.
      return has_all(counters, {kMemoryBusy, kTensorBusy, kWarpCycles, kMemoryWait, kResidentWarps});
    case FindingId::kSmallGrid:
    case FindingId::kTailWave:
      return has_all(counters, {kActiveCycles, kMostActiveCycles, kResidentWarps});
    case FindingId::kRegisterSpill:
      return has_all(counters, {kLocalLoadSectors, kLocalStoreSectors, kLoadSectors, kStoreSectors,
                                kL2ReadBytes, kL2WrittenBytes, kWavefronts, kInstructions});
    case FindingId::kAtomicContention:
      return has_all(counters, {kAtomicsBusy, kMostAtomicsBusy, kAtomicRequests, kReductionRequests});
    case FindingId::kNarrowAccesses:
    case FindingId::kUncoalesced:
      return has_all(counters, {kLoadSectors, kStoreSectors, kLoadRequests, kStoreRequests, kLoadedBytes,
                                kStoredBytes, kL2ReadBytes, kL2WrittenBytes, kWavefronts, kSharedWavefronts});
    case FindingId::kBankConflicts:
      return has_all(counters, {kLoadConflicts, kStoreConflicts, kWavefronts, kSharedWavefronts});
    case FindingId::kDivergence:
      return has_all(counters, {kInstructions, kThreadInstructions});
    case FindingId::kFp64Bound:
      return has_all(counters, {kDoubleBusy, kSpecialBusy, kTensorBusy});
    case FindingId::kConstantCache:
      return has_all(counters, {kConstantBusy, kConstantHits});
    case FindingId::kAtLimit:  // It claims that the full resource is not full of waste.
      return std::ranges::all_of(std::array{FindingId::kRegisterSpill, FindingId::kUncoalesced,
                                            FindingId::kDivergence, FindingId::kFp64Bound},
                                 [&](FindingId waste) { return has_counters_for(waste, counters); });
    default:
      return true;
  }
}

}  // namespace gtune
