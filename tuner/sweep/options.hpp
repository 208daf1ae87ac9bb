// What a sweep is given: its options, and a receiver of its progress.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/hash.hpp"
#include "db/records/run.hpp"
#include "db/records/workload.hpp"
#include "kernels/elements.hpp"
#include "kernels/space.hpp"
#include "tuner/search/strategy.hpp"

namespace gtune {

/// One task's part of a sweep that is split over machines.
struct Shard {
  std::int64_t number = 1;  ///< Counted from 1.
  std::int64_t count = 1;

  /// Depends only on the configuration's text, so that all machines agree, in whatever order they list the
  /// space.
  [[nodiscard]] bool holds(const Config& kernel) const {
    constexpr int kHex = 16;
    return std::stoll(hash_text(to_text(kernel)).substr(0, 12), nullptr, kHex) % count == number - 1;
  }

  /// The shares of all shards add up to the whole.
  [[nodiscard]] std::int64_t share_of(std::int64_t whole) const { return (whole + count - number) / count; }
};

/// The bounds that a winner must not exceed.
struct Bounds {
  std::optional<double> error;
  std::optional<double> latency_us;
  std::optional<std::int64_t> memory_bytes;
};

struct UserInput {
  ElementType precision = ElementType::kU8;
  Bytes elements;  ///< Empty when there is none.
};

struct SweepOptions {
  std::string command;
  std::vector<Workload> workloads;  ///< Batches vary fastest, from small to large.
  std::vector<MemoryMode> modes = every<MemoryMode>();
  Overrides overrides;
  Objective objective = Objective::kThroughput;
  Bounds bounds;
  Strategy strategy = Strategy::kAuto;
  Budget budget;
  std::uint64_t seed = kDefaultSeed;
  Cache cache = Cache::kWarm;
  bool fresh = false;
  bool counters = true;
  std::optional<Shard> shard;    ///< A shard only searches kernels, and chooses no winners.
  bool finishes_shards = false;  ///< With a budget, the sweep uses the kernels that the shards chose.
  double timeout_s = 10;
  double compile_timeout_s = 60;
  UserInput input;
  RunOptions stored;  ///< What the run records of these options.

  [[nodiscard]] bool has_budget() const { return budget.configs || budget.seconds; }
};

/// Receives a sweep's progress. This base class prints nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  /// Begins a phase that has `weight` units of work, and ends when the fraction `until` of the sweep is done.
  virtual void begin(const std::string& /*phase*/, double /*until*/, double /*weight*/) {}
  virtual void advance(double /*weight*/) {}
};

}  // namespace gtune
