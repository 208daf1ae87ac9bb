#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/records/launch.hpp"
#include "db/records/verification.hpp"
#include "db/records/workload.hpp"

namespace gtune {

enum class TrialId : std::int64_t {};

enum class Status : std::uint8_t { kOk, kInvalid, kCompileError, kWrongResult, kCrashed, kTimeout };
constexpr auto names_of(Status /*tag*/) {
  return names("ok", "invalid", "compile-error", "wrong-result", "crashed", "timeout");
}

/// The causes of failure that gtune handles differently.
enum class FailureCause : std::uint8_t {
  kOther,
  kOutOfMemory,
  kMissingLibrary,
  kKilled,  ///< By SIGKILL.
  kUnknownArchitecture,
  /// The result differs from the default configuration's only where the default writes nothing.
  kDisputesDefault,
};
constexpr auto names_of(FailureCause /*tag*/) {
  return names("other", "out-of-memory", "missing-library", "killed", "unknown-architecture",
               "disputes-default");
}

/// Whether the same configuration may pass next time. A memory shortage may be temporary, a SIGKILL comes
/// from outside (most often for lack of memory), and a missing library may be installed later.
constexpr bool is_transient(FailureCause cause) {
  return cause == FailureCause::kOutOfMemory || cause == FailureCause::kMissingLibrary ||
         cause == FailureCause::kKilled;
}

/// `search` measures a configuration once; `final` measures the fastest configurations again, interleaved.
enum class Stage : std::uint8_t { kSearch, kFinal };
constexpr auto names_of(Stage /*tag*/) { return names("search", "final"); }

/// Why sampling ended: the estimate converged, a cap was reached first, or the configuration was clearly
/// slower than the best.
enum class Stop : std::uint8_t { kSteady, kCapped, kDropped };
constexpr auto names_of(Stop /*tag*/) { return names("steady", "capped", "dropped"); }

enum class Cache : std::uint8_t { kWarm, kCold };
constexpr auto names_of(Cache /*tag*/) { return names("warm", "cold"); }

/// Times of one call on the whole batch.
struct Timing {
  std::vector<double> samples_us;
  double median_us = 0;
  double low_us = 0;  ///< With high_us, the 95% confidence interval of the median.
  double high_us = 0;
  std::int64_t calls_per_sample = 1;
  Stop stop = Stop::kSteady;
};

/// The GPU's state while a trial was timed. Values that the GPU did not report are absent.
struct Conditions {
  std::optional<int> sm_clock_mhz;
  std::optional<int> memory_clock_mhz;
  std::optional<std::string> throttling;  ///< Empty when there was none, else reasons such as "power-cap".
};

/// Listed among the throttling reasons if another program's kernels ran between the trial's kernels.
inline constexpr std::string_view kOtherProgram = "other-program";
inline bool met_other_program(const Conditions& conditions) {
  return conditions.throttling.value_or("").ends_with(kOtherProgram);
}

/// One shape in which a call launches a kernel.
struct Launches {
  LaunchShape shape;
  std::int64_t count = 0;
};

/// The compiler's figures for one kernel, and how one call uses it.
struct KernelReport {
  std::string name;
  std::optional<int> registers;
  std::optional<int> spill_bytes;
  std::optional<int> static_shared_bytes;
  std::optional<int> stack_bytes;
  /// The size of the data that the kernel reads through the constant cache.
  std::optional<std::int64_t> constant_bytes;
  std::vector<Launches> launches;  ///< Empty in trials of schema 1.
  std::optional<double> time_us;   ///< Of all its launches. Set only in a trial of a whole program.
};

/// The result of running one configuration on a device.
struct Measurement {
  Status status = Status::kOk;
  std::string reason;  ///< Why the status is not `ok`.
  Timing timing;       ///< Has samples only when the status is `ok`.
  /// The largest difference from the f64 reference, divided by the largest input.
  std::optional<double> error;
  std::int64_t device_bytes = 0;  ///< GPU memory that the configuration allocates.
  Conditions conditions;
  FailureCause cause = FailureCause::kOther;
  /// What a worker found for a function. It is stored in the trial's Verification.
  std::optional<Deviation> deviation;
};

/// One measured or failed configuration.
struct Trial {
  TrialId id{};
  /// A hash of everything that the result depends on; empty if the trial must not be reused.
  std::string key;
  Workload workload;
  Config config;
  Stage stage = Stage::kSearch;
  Cache cache = Cache::kWarm;
  Work work;
  Measurement result;
  std::vector<KernelReport> kernels;
  std::string compiler;     ///< "NVRTC 13.0", or the host's compiler for a CPU trial.
  std::string measured_at;  ///< UTC, as 2026-01-31T12:00:00Z.
  Verification verification;
  /// Set on a database's winner whose sweep searched only part of the space, or chose by energy.
  bool may_not_be_fastest = false;
};

/// The part of a GPU trial's key that identifies the version of its code, including the final colon. Empty if
/// the key has no prefix.
inline std::string_view key_prefix_of(const Trial& trial) {
  return std::string_view{trial.key}.substr(0, trial.key.find(':') + 1);
}

inline double median_of(const Trial& trial) { return trial.result.timing.median_us; }
inline bool is_on_gpu(const Trial& trial) { return memory_mode(trial.config) == MemoryMode::kDevice; }

}  // namespace gtune
