#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"

namespace gtune {

/// The results of one workload on one device.
struct Outcome {
  Workload workload;
  std::vector<Trial> kernels;  ///< The trials that passed, in GPU memory or on the CPU, fastest first.
  std::map<CallerMemory, Trial> winners;
  std::map<CallerMemory, std::vector<Trial>> finalists;  ///< The trials that each winner was chosen from.
  std::map<MemoryMode, Trial> modes;  ///< The best trial of each mode, even if it exceeds the bounds.
  /// Each variant's best kernel with the same transfer, fastest first. Set if the variants differ in what
  /// they copy between the host and the GPU.
  std::vector<Trial> variants_host_to_host;
  /// The first failure of each variant in which no trial passed.
  std::map<std::string, Measurement> failed_variants;
  std::optional<Trial> kernel_baseline;  ///< The baseline as timed in the winner's round.
  /// The baseline as timed in the round of the fastest winner in host memory.
  std::optional<Trial> host_baseline;
  /// The baseline as timed in the round of each winner in host memory, if that round included it.
  std::map<CallerMemory, Trial> host_baselines;
  /// Stored winners that a sweep of part of the space measured again, and found faster than the sweep's own
  /// winners.
  std::map<CallerMemory, Trial> unbeaten;
  std::optional<Trial> cpu;    ///< The CPU's winner, for comparison with the GPU's.
  std::string failure_reason;  ///< Why a winner is missing.
};

struct Tally {
  std::int64_t measured = 0;
  std::int64_t reused = 0;
  std::int64_t disturbed = 0;             ///< Trials disturbed by another program on the GPU.
  std::map<Status, std::int64_t> failed;  ///< Counts both measured and reused trials.
  std::vector<Trial> first_failures;      ///< One for each status.
};

struct SweepReport {
  RunId run{};
  DeviceInfo device;
  Peaks peaks;
  Objective objective = Objective::kThroughput;
  Tally tally;
  double seconds = 0;
  bool with_host = false;  ///< Memory modes other than `device` were asked for.
  std::string reference;   ///< The source of a spec's expected output; empty for a built-in family.
  std::vector<Outcome> outcomes;
  std::map<TrialId, TimeBreakdown> splits;
  std::map<TrialId, double> energies_j;  ///< The energy that the whole GPU uses for one call.
  std::vector<std::string> notes;

  [[nodiscard]] std::optional<double> energy_j(const Trial& trial) const;
};

double frame_us(const Trial& trial);
std::string variant_of(const Trial& trial);
bool differ_only_in_batch(const Workload& a, Workload b);

std::optional<double> per_frame(const Trial& trial, std::optional<double> for_a_call);

/// The value that the objective minimises. Trials without an energy reading rank last, and time breaks ties.
std::pair<double, double> score(const Trial& trial, Objective objective, std::optional<double> energy_j);
std::pair<double, double> score(const Trial& trial, const SweepReport& report);

/// The best result among the batches and memory modes of one precision.
struct Headline {
  Workload workload;  ///< The winning batch, or the first if nothing won.
  const Outcome* outcome = nullptr;
  const Trial* winner = nullptr;
};

/// One for each size, settings and precision, in the order of the sweep.
std::vector<Headline> headlines(const SweepReport& report);

}  // namespace gtune
