#include "tuner/sweep/finals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "db/records/units.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/measure/verification.hpp"

namespace gtune {
namespace {

struct Field {
  std::size_t most = 0;
  double reach = 1;  ///< How many times the fastest one's time a finalist may take.
};
/// Search times are rough, so anything this close may yet be the fastest.
constexpr Field kForTime{3, 1.1};
/// Kernels that keep a card busy differ by less than twofold in power.
constexpr Field kForEnergy{5, 2};

auto complexity(const Config& config) {
  const runtime::Transfer transfer = transfer_of(config);
  return std::tuple{transfer.mode == runtime::Mode::kStaged, transfer.graph, transfer.streams,
                    transfer.pieces, transfer.threads};
}

/// Removes what failed or breaks a bound, and says why if nothing is left.
void keep_eligible(std::vector<Trial>& trials, const Bounds& bounds, Outcome& outcome) {
  std::string first_reason;
  std::erase_if(trials, [&](const Trial& trial) {
    const auto reason =
        trial.result.status == Status::kOk ? broken_bound(trial, bounds) : trial.result.reason;
    if (reason && first_reason.empty()) first_reason = *reason;
    return reason.has_value();
  });
  if (trials.empty() && outcome.setback.empty()) outcome.setback = first_reason;
}

/// Each variant's and memory mode's fastest come first, since those differ the most in power.
void put_leaders_first(std::vector<Trial>& trials, double reach_us) {
  std::set<std::pair<std::string, MemoryMode>> seen;
  std::set<TrialId> leaders;
  for (const Trial& trial : trials) {
    if (median_of(trial) <= reach_us && seen.emplace(variant_of(trial), memory_mode(trial.config)).second)
      leaders.insert(trial.id);
  }
  std::ranges::stable_partition(trials, [&](const Trial& trial) { return leaders.contains(trial.id); });
}

}  // namespace

void sort_by_time(std::vector<Trial>& trials) {
  std::ranges::sort(trials, {}, [](const Trial& trial) { return std::pair{median_of(trial), trial.id}; });
}

std::optional<std::string> broken_bound(const Trial& trial, const Bounds& bounds) {
  if (trial.result.error.value_or(0) >= kOverflowError) return "its result overflows where f64's does not";
  if (bounds.memory_bytes && trial.result.device_bytes > *bounds.memory_bytes)
    return "it needs more than --max-memory";
  if (bounds.error && trial.result.error.value_or(0) > *bounds.error) {
    return fmt::format("its error of {:.2g} is above --max-error", trial.result.error.value_or(0));
  }
  if (bounds.latency_us && median_of(trial) > *bounds.latency_us) {
    return fmt::format("a call takes {}, above --max-latency", format_time(median_of(trial)));
  }
  return {};
}

const Trial& break_tie(const std::vector<Trial>& finalists, const std::vector<Trial>& kernels) {
  const Trial& fastest = *std::ranges::min_element(finalists, {}, median_of);
  if (is_on_card(fastest)) return fastest;
  const auto rank = [&](const Trial& trial) {
    // One slow sample widens an interval, so a tie needs the medians to be within each other's.
    const bool tied =
        median_of(trial) <= fastest.result.timing.high_us && trial.result.timing.low_us <= median_of(fastest);
    const auto kernel = std::ranges::find(kernels, kernel_part(trial.config),
                                          [](const Trial& other) { return kernel_part(other.config); });
    return std::tuple{!tied, kernel - kernels.begin(), complexity(trial.config), median_of(trial)};
  };
  return *std::ranges::min_element(finalists, {}, rank);
}

void hold_final(TrialRunner& runner, std::vector<Trial> passed, Outcome& outcome,
                const std::set<TrialId>& invited) {
  sort_by_time(passed);
  for (const Trial& trial : passed) outcome.modes.try_emplace(memory_mode(trial.config), trial);
  const Bounds& bounds = runner.context().options.bounds;
  keep_eligible(passed, bounds, outcome);
  if (passed.empty()) return;

  const CallerMemory memory = caller_memory(memory_mode(passed.front().config));
  const bool for_energy = runner.context().options.objective == Objective::kEnergy;
  const Field field = for_energy ? kForEnergy : kForTime;
  const double reach_us = median_of(passed.front()) * field.reach;
  if (for_energy) put_leaders_first(passed, reach_us);
  std::vector<Trial> finalists;
  // Should every finalist fail this time, the next ones get their turn.
  while (finalists.empty() && !passed.empty()) {
    do {
      finalists.push_back(std::move(passed.front()));
      passed.erase(passed.begin());
    } while (finalists.size() < field.most && !passed.empty() && median_of(passed.front()) <= reach_us);
    const auto guests = std::ranges::stable_partition(
        passed, [&](const Trial& trial) { return !invited.contains(trial.id); });
    std::ranges::move(guests, std::back_inserter(finalists));
    passed.erase(guests.begin(), guests.end());
    // Managed memory is slow and never the best, so it is measured again only to settle a close call.
    if (memory != CallerMemory::kManaged || finalists.size() > 1) finalists = runner.rerun_in_turn(finalists);
    keep_eligible(finalists, bounds, outcome);
  }
  if (finalists.empty()) return;

  const Trial& winner = break_tie(finalists, outcome.kernels);
  outcome.winners.insert_or_assign(memory, winner);
  outcome.modes.insert_or_assign(memory_mode(winner.config), winner);
  outcome.finalists.insert_or_assign(memory, std::move(finalists));
}

}  // namespace gtune
