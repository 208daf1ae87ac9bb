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

/// The causes of a failure that a decision depends on.
enum class FailureCause : std::uint8_t {
  kOther,
  kOutOfMemory,
  kMissingLibrary,
  kKilled,  ///< By SIGKILL.
  kUnknownArchitecture,
  kDisputesDefault,  ///< It differs from the default configuration only where that writes nothing.
};
constexpr auto names_of(FailureCause /*tag*/) {
  return names("other", "out-of-memory", "missing-library", "killed", "unknown-architecture",
               "disputes-default");
}

/// Whether the same configuration may pass next time. Memory may be short only for now, a SIGKILL comes from
/// outside, most often for lack of memory, and a library may be installed.
constexpr bool is_transient(FailureCause cause) {
  return cause == FailureCause::kOutOfMemory || cause == FailureCause::kMissingLibrary ||
         cause == FailureCause::kKilled;
}

/// `search` measures a configuration once; `final` measures the leaders again, in turn.
enum class Stage : std::uint8_t { kSearch, kFinal };
constexpr auto names_of(Stage /*tag*/) { return names("search", "final"); }

/// Why sampling ended: the estimate settled, a cap was hit first, or the configuration had clearly lost.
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

/// The GPU's state while a trial was timed. What the GPU would not tell is absent.
struct Conditions {
  std::optional<int> sm_clock_mhz;
  std::optional<int> memory_clock_mhz;
  std::optional<std::string> throttling;  ///< Empty when there was none, else reasons such as "power-cap".
};

/// Stands among the reasons for throttling if another program's kernels ran between the trial's.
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
  std::optional<std::int64_t> constant_bytes;  ///< Of data that it reads through the constant cache.
  std::vector<Launches> launches;              ///< Empty in trials of schema 1.
};

/// What a device found out about one configuration.
struct Measurement {
  Status status = Status::kOk;
  std::string reason;             ///< Why the status is not `ok`.
  Timing timing;                  ///< Has samples only when the status is `ok`.
  std::optional<double> error;    ///< Largest difference from the f64 reference, over the largest input.
  std::int64_t device_bytes = 0;  ///< GPU memory that the configuration allocates.
  Conditions conditions;
  FailureCause cause = FailureCause::kOther;
};

/// One measured or failed configuration.
struct Trial {
  TrialId id{};
  std::string key;  ///< Hash of all that the result depends on; empty if it must not be reused.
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

/// The part of a GPU trial's key that stands for the version of its code, with the colon that ends it. Empty
/// if the key has none.
inline std::string_view key_prefix_of(const Trial& trial) {
  return std::string_view{trial.key}.substr(0, trial.key.find(':') + 1);
}

inline double median_of(const Trial& trial) { return trial.result.timing.median_us; }
inline bool is_on_gpu(const Trial& trial) { return memory_mode(trial.config) == MemoryMode::kDevice; }

}  // namespace gtune
