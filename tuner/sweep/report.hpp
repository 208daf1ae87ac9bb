#pragma once

#include <map>
#include <optional>
#include <vector>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"

namespace gtune {

/// How one workload came out on one device.
struct Outcome {
  Workload workload;
  std::vector<Trial> kernels;  ///< Those that passed, on the GPU's memory or on the CPU, fastest first.
  std::map<CallerMemory, Trial> winners;
  std::map<CallerMemory, std::vector<Trial>> finalists;  ///< Those that each winner was chosen from.
  std::map<MemoryMode, Trial> modes;  ///< Each mode's best, also where it breaks the bounds.
  /// Each variant's best kernel on one transfer, fastest first, if the variants differ in what crosses the
  /// link.
  std::vector<Trial> variants_host_to_host;
  std::map<std::string, Measurement> failed_variants;  ///< The first failure of each in which nothing passed.
  std::optional<Trial> kernel_baseline;                ///< As it was timed in the winner's round.
  std::optional<Trial> host_baseline;            ///< The same, for the fastest winner in the host's memory.
  std::map<CallerMemory, Trial> host_baselines;  ///< The same, for each such winner's round that had it.
  /// Stored winners that a sweep of part of the space has measured again, and found faster than its own.
  std::map<CallerMemory, Trial> unbeaten;
  std::optional<Trial> cpu;    ///< The CPU's winner, beside a GPU's.
  std::string failure_reason;  ///< Why something has no winner.
};

struct Tally {
  std::int64_t measured = 0;
  std::int64_t reused = 0;
  std::int64_t disturbed = 0;             ///< By another program on the GPU.
  std::map<Status, std::int64_t> failed;  ///< Among both.
  std::vector<Trial> first_failures;      ///< One for each status.
};

struct SweepReport {
  RunId run{};
  DeviceInfo device;
  Limits limits;
  Objective objective = Objective::kThroughput;
  Tally tally;
  double seconds = 0;
  bool with_host = false;  ///< Memory modes other than `device` were asked for.
  std::string reference;   ///< Where a spec's right answer came from; empty for a built-in family.
  std::vector<Outcome> outcomes;
  std::map<TrialId, TimeBreakdown> splits;
  std::map<TrialId, double> energies_j;  ///< The whole GPU's, for one call.
  std::vector<std::string> notes;

  [[nodiscard]] std::optional<double> energy_j(const Trial& trial) const;
};

double frame_us(const Trial& trial);
std::string variant_of(const Trial& trial);
bool differ_only_in_batch(const Workload& a, Workload b);

std::optional<double> per_frame(const Trial& trial, std::optional<double> for_a_call);

/// What the objective minimises. Energy that was not measured ranks last, and then time decides.
std::pair<double, double> score(const Trial& trial, Objective objective, std::optional<double> energy_j);
std::pair<double, double> score(const Trial& trial, const SweepReport& report);

/// The best of a precision's batches and memory modes.
struct Headline {
  Workload workload;  ///< The winning batch, or the first if nothing won.
  const Outcome* outcome = nullptr;
  const Trial* winner = nullptr;
};

/// One for each size, settings and precision, in the order of the sweep.
std::vector<Headline> headlines(const SweepReport& report);

}  // namespace gtune
