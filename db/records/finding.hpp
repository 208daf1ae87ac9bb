#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/records/trace.hpp"
#include "db/records/trial.hpp"

namespace gtune {

enum class FindingId : std::uint8_t {
  kTransferBound,
  kPageableCopies,
  kSmallCopies,
  kRoundTrips,
  kNoOverlap,
  kPageFaults,
  kAllocationOverhead,
  kLaunchBound,
  kSyncBound,
  kHostBound,
  kConversionKernels,
  kUnfusedKernels,
  kSerializedStreams,
  kNoTensorCores,
  kCpuWins,
  kThrottled,
  kSlowerConfig,
  kMemoryBound,
  kComputeBound,
  kLatencyBound,
  kSmallGrid,
  kTailWave,
  kLowOccupancy,
  kRegisterSpill,
  kUncoalesced,
  kBankConflicts,
  kDivergence,
  kFp64Bound,
  kConstantCache,
  kAtomicContention,
  kNarrowAccesses,
  kAtLimit,
};
constexpr auto names_of(FindingId /*tag*/) {
  return names("transfer-bound", "pageable-copies", "small-copies", "round-trips", "no-overlap",
               "page-faults", "allocation-overhead", "launch-bound", "sync-bound", "host-bound",
               "conversion-kernels", "unfused-kernels", "serialized-streams", "no-tensor-cores", "cpu-wins",
               "throttled", "slower-config", "memory-bound", "compute-bound", "latency-bound", "small-grid",
               "tail-wave", "low-occupancy", "register-spill", "uncoalesced", "bank-conflicts", "divergence",
               "fp64-bound", "constant-cache", "atomic-contention", "narrow-accesses", "at-limit");
}

/// Where a number comes from.
enum class EvidenceSource : std::uint8_t { kTrace, kTrial, kPeaks, kCounters, kCompiler, kLaunch, kClocks };
constexpr auto names_of(EvidenceSource /*tag*/) {
  return names("trace", "trial", "limits", "counters", "compiler", "launch", "clocks");
}

enum class Unit : std::uint8_t { kCount, kMicroseconds, kBytes, kGigabytesPerSecond, kFraction, kMegahertz };
constexpr auto names_of(Unit /*tag*/) { return names("count", "us", "bytes", "GB/s", "fraction", "MHz"); }

struct Evidence {
  std::string name;  ///< A few words, such as "pageable copies".
  double value = 0;
  Unit unit = Unit::kCount;
  EvidenceSource source = EvidenceSource::kTrace;
};

enum class SpeedupSource : std::uint8_t { kMeasured, kEstimated };
constexpr auto names_of(SpeedupSource /*tag*/) { return names("measured", "estimated"); }

/// A finding's location in a program. Unknown parts are empty.
struct Place {
  std::string kernel;  ///< The kernel that the finding is about.
  std::string range;   ///< NVTX ranges from the outermost in, as "frame/blur".
  std::string kernel_before;
  std::string kernel_after;
  std::string function;  ///< On the host, with its line.
  SourceLine source;     ///< The line to change, in a kernel or on the host.
  Framework framework = Framework::kNone;
  std::string framework_operator;
  bool is_in_library = false;  ///< The kernel is not the user's own.

  bool operator==(const Place&) const = default;
};

/// A line of a kernel, and why its warps were there when they were sampled.
struct HotLine {
  SourceLine source;
  double share = 0;  ///< Of the kernel's samples.
  StallSamples samples;
};

struct Finding {
  FindingId id = FindingId::kAtLimit;
  std::string claim;
  std::vector<Evidence> evidence;
  std::string advice;    ///< One concrete change.
  double before_us = 0;  ///< The total time before and after only that change.
  double after_us = 0;
  SpeedupSource speedup_source = SpeedupSource::kEstimated;
  std::optional<TrialId> measured_by;  ///< A trial that differs only by that change.
  Place place;
  std::vector<HotLine> lines;  ///< Of the kernel, with the most samples first.

  [[nodiscard]] double speedup() const { return before_us / after_us; }
};

struct Explanation {
  std::optional<TimeBreakdown> breakdown;
  std::vector<Finding> findings;  ///< Largest speedup first.
  /// What could not be analysed, each with advice on how to enable the analysis.
  std::vector<std::string> unjudged;
};

/// A smaller speedup is not worth showing.
inline constexpr double kLeastSpeedup = 1.05;
inline constexpr const char* kNoFinding =
    "No finding: of the changes that could be judged, none would give a 5% speedup.";
inline constexpr const char* kNoFindingButUnjudged =
    "No finding, but this is not an all-clear, because not everything could be judged.";

}  // namespace gtune
