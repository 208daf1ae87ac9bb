#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "db/records/device.hpp"
#include "db/records/trial.hpp"

namespace gtune {

enum class RunId : std::int64_t {};

enum class Objective : std::uint8_t { kThroughput, kLatency, kKernel, kEnergy };
constexpr auto names_of(Objective /*tag*/) { return names("throughput", "latency", "kernel", "energy"); }

/// The seed of a sweep without --seed.
constexpr std::uint64_t kDefaultSeed = 1;

/// The options of a sweep that cannot be recovered from its trials.
struct RunOptions {
  std::string gpu = "0";             ///< A number, or "all".
  std::optional<std::string> input;  ///< The image on which the sweep verified and timed.
  std::optional<std::string> input_axes;
  std::uint64_t seed = kDefaultSeed;
  Cache cache = Cache::kWarm;

  // The bounds are only displayed and passed on, so they keep the units that the user chose.
  std::optional<std::string> max_error;
  std::optional<std::string> max_latency;
  std::optional<std::string> max_memory;

  /// Set for a shard: the command that finishes its sweep, without `--db`.
  std::optional<std::string> finishing_command;

  bool operator==(const RunOptions&) const = default;
};

/// One invocation of `gtune sweep`.
struct Run {
  std::string family;
  std::string command;
  Objective objective = Objective::kThroughput;
  DeviceInfo device;
  std::string started_at;  ///< UTC, as 2026-01-31T12:00:00Z.
  RunOptions options;
};

/// A trial with the device that it was measured on.
struct DeviceTrial {
  DeviceInfo device;
  Trial trial;
};

/// The best trial for one device model, one workload and one kind of caller memory.
using Winner = DeviceTrial;

/// Sweeps of different kinds measure different things, so each kind keeps winners of its own.
struct WinnerKind {
  Cache cache = Cache::kWarm;
  bool by_energy = false;

  bool operator==(const WinnerKind&) const = default;
};

}  // namespace gtune
