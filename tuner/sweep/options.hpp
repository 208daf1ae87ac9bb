#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/records/run.hpp"
#include "kernels/elements.hpp"
#include "kernels/space.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/sweep/shard.hpp"

namespace gtune {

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

}  // namespace gtune
