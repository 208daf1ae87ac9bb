#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/units.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/measure/verification.hpp"
#include "tuner/sweep/phases.hpp"

namespace gtune {
namespace {

struct Field {
  std::size_t most = 0;
  double reach = 1;  ///< A finalist may take up to this multiple of the fastest time.
};
/// Search times are imprecise, so any trial this close may turn out to be the fastest.
constexpr Field kForTime{3, 1.1};
/// Kernels that keep a GPU busy differ by less than twofold in power.
constexpr Field kForEnergy{5, 2};

auto complexity(const Config& config) {
  const runtime::Transfer transfer = transfer_of(config);
  return std::tuple{transfer.mode == runtime::Mode::kStaged, transfer.graph, transfer.streams,
                    transfer.pieces, transfer.threads};
}

/// Removes the trials that failed or exceed a bound, and records why if none is left.
void keep_eligible(std::vector<Trial>& trials, const Bounds& bounds, Outcome& outcome) {
  std::string first_reason;
  std::erase_if(trials, [&](const Trial& trial) {
    const auto reason = is_ok(trial) ? broken_bound(trial, bounds) : trial.result.reason;
    if (reason && first_reason.empty()) first_reason = *reason;
    return reason.has_value();
  });
  if (trials.empty() && outcome.failure_reason.empty()) outcome.failure_reason = first_reason;
}

/// Moves the fastest trial of each variant and memory mode to the front, because those trials differ the most
/// in power.
void put_leaders_first(std::vector<Trial>& trials, double reach_us) {
  std::set<std::pair<std::string, MemoryMode>> seen;
  std::set<TrialId> leaders;
  for (const Trial& trial : trials) {
    if (median_of(trial) <= reach_us && seen.emplace(variant_of(trial), memory_mode(trial.config)).second)
      leaders.insert(trial.id);
  }
  std::ranges::stable_partition(trials, [&](const Trial& trial) { return leaders.contains(trial.id); });
}

/// Returns the search's trial of the kernel that `trial` runs. Null if the kernel has failed a check.
Trial* kernel_of(const Trial& trial, Outcome& outcome) {
  const auto found = std::ranges::find(outcome.kernels, kernel_part(trial.config),
                                       [](const Trial& kernel) { return kernel_part(kernel.config); });
  return found == outcome.kernels.end() ? nullptr : &*found;
}

/// Returns the fastest finalist, unless others are within its noise. Copies can hide a slow kernel, so a tie
/// goes to the kernel that comes first in `kernels`, then to the simpler pipeline.
const Trial& break_tie(const std::vector<Trial>& finalists, const std::vector<Trial>& kernels) {
  const Trial& fastest = *std::ranges::min_element(finalists, {}, median_of);
  if (is_on_gpu(fastest)) return fastest;
  const auto rank = [&](const Trial& trial) {
    // One slow sample widens an interval, so a tie requires each median to be within the other trial's
    // interval.
    const bool tied =
        median_of(trial) <= fastest.result.timing.high_us && trial.result.timing.low_us <= median_of(fastest);
    const auto kernel = std::ranges::find(kernels, kernel_part(trial.config),
                                          [](const Trial& other) { return kernel_part(other.config); });
    return std::tuple{!tied, kernel - kernels.begin(), complexity(trial.config), median_of(trial)};
  };
  return *std::ranges::min_element(finalists, {}, rank);
}

/// Runs rounds of interleaved measurements, until a round has a winner that passes every check.
class Final {
 public:
  /// The trials in `waiting` must be eligible, sorted fastest first, and use one kind of caller memory.
  Final(TrialRunner& runner, Outcome& outcome, std::vector<Trial> waiting, const std::set<TrialId>& invited)
      : runner_{runner},
        outcome_{outcome},
        waiting_{std::move(waiting)},
        invited_{invited},
        memory_{caller_memory(memory_mode(waiting_.front().config))},
        is_of_kernels_{memory_ == CallerMemory::kDevice || runner.info().kind == DeviceKind::kCpu} {}

  void hold() {
    while (!waiting_.empty()) {
      const std::vector<Trial> field = choose_field();
      if (field.empty()) return;
      std::vector<Trial> finalists = measure(field);
      keep_eligible(finalists, runner_.context().options.bounds, outcome_);
      // If every finalist fails in this round, the next fastest trials are measured.
      if (finalists.empty()) {
        std::erase_if(waiting_, [&](const Trial& trial) {
          return std::ranges::count(field, trial.id, &Trial::id) > 0;
        });
        continue;
      }
      const Trial winner = break_tie(finalists, outcome_.kernels);
      // When energy is the objective, any finalist may win, so all are checked.
      const auto fails = [&](const Trial& trial) {
        return (is_for_energy() || trial.id == winner.id) && !passes(trial, &WinnerChecks::passes_all);
      };
      if (std::ranges::any_of(finalists, fails)) continue;
      outcome_.winners.insert_or_assign(memory_, winner);
      outcome_.modes.insert_or_assign(memory_mode(winner.config), winner);
      outcome_.finalists.insert_or_assign(memory_, std::move(finalists));
      return;
    }
  }

 private:
  [[nodiscard]] bool is_for_energy() const {
    return runner_.context().options.objective == Objective::kEnergy;
  }

  /// If the trial fails the check, all trials of its kernel are removed from `waiting_`.
  bool passes(const Trial& trial, bool (WinnerChecks::*check)(Trial&)) {
    WinnerChecks* checks = runner_.checks();
    Trial* kernel = checks != nullptr ? kernel_of(trial, outcome_) : nullptr;
    if (checks == nullptr || (kernel != nullptr && (checks->*check)(*kernel))) return true;
    const Config refuted = kernel_part(trial.config);
    if (kernel != nullptr) drop_kernel(outcome_, *kernel);
    std::erase_if(waiting_, [&](const Trial& other) { return kernel_part(other.config) == refuted; });
    return false;
  }

  std::vector<Trial> choose_field() {
    const Field limits = is_for_energy() ? kForEnergy : kForTime;
    std::vector<Trial> field;
    do {
      field.clear();
      if (waiting_.empty()) break;
      std::vector<Trial> order = waiting_;
      const double reach_us = median_of(order.front()) * limits.reach;
      if (is_for_energy()) put_leaders_first(order, reach_us);
      for (Trial& trial : order) {
        if ((field.size() < limits.most && median_of(trial) <= reach_us) || invited_.contains(trial.id))
          field.push_back(std::move(trial));
      }
    } while (!std::ranges::all_of(
        field, [&](const Trial& trial) { return passes(trial, &WinnerChecks::passes_further_data); }));
    return field;
  }

  /// Managed memory is slow and rarely the best, so it is measured again only if the result can matter.
  [[nodiscard]] bool cannot_matter(const Trial& leader) const {
    return memory_ == CallerMemory::kManaged &&
           std::ranges::any_of(outcome_.winners, [&](const auto& winner) {
             return winner.first != CallerMemory::kDevice &&
                    median_of(winner.second) * kForTime.reach < median_of(leader);
           });
  }

  /// The baseline is measured too, so that a speedup compares two times from the same round.
  std::vector<Trial> measure(std::vector<Trial> field) {
    if (cannot_matter(field.front())) return field.size() > 1 ? runner_.rerun_in_turn(field) : field;
    std::optional<Trial>& baseline = is_of_kernels_ ? outcome_.kernel_baseline : outcome_.host_baseline;
    if (!baseline) return runner_.rerun_in_turn(field);
    const bool is_guest = std::ranges::count(field, baseline->config, &Trial::config) == 0;
    if (is_guest) field.push_back({.workload = baseline->workload, .config = baseline->config});
    field = runner_.rerun_in_turn(field);

    const Trial timed = *std::ranges::find(field, baseline->config, &Trial::config);
    const auto is_beaten = [&](const Trial& trial) {
      return !is_ok(trial) || median_of(timed) <= median_of(trial);
    };
    // If all the finalists fail, the next fastest trials are tried before the baseline can win.
    const bool wins = std::ranges::count(waiting_, timed.config, &Trial::config) > 0 && is_ok(timed) &&
                      std::ranges::count_if(field, is_ok) > 1 && std::ranges::all_of(field, is_beaten);
    if (is_guest && !wins) field.pop_back();
    baseline = is_ok(timed) ? std::optional{timed} : std::nullopt;
    if (baseline && !is_of_kernels_) outcome_.host_baselines.insert_or_assign(memory_, timed);
    return field;
  }

  TrialRunner& runner_;
  Outcome& outcome_;
  std::vector<Trial> waiting_;
  const std::set<TrialId>& invited_;
  CallerMemory memory_;
  bool is_of_kernels_;  ///< If false, the times include the copies.
};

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

void drop_kernel(Outcome& outcome, const Trial& refuted) {
  const Config kernel = kernel_part(refuted.config);
  const std::string failure_reason =
      fmt::format("{}: {}", name(refuted.result.status), refuted.result.reason);
  const auto runs_it = [&](const Trial& trial) { return kernel_part(trial.config) == kernel; };
  std::erase_if(outcome.modes, [&](const auto& mode) { return runs_it(mode.second); });
  if (outcome.kernel_baseline && runs_it(*outcome.kernel_baseline)) outcome.kernel_baseline.reset();
  std::erase_if(outcome.kernels, runs_it);
  if (outcome.kernels.empty()) outcome.failure_reason = failure_reason;
}

void hold_final(TrialRunner& runner, std::vector<Trial> passed, Outcome& outcome,
                const std::set<TrialId>& invited) {
  sort_by_time(passed);
  const std::vector<Trial> all = passed;
  keep_eligible(passed, runner.context().options.bounds, outcome);
  if (!passed.empty()) Final{runner, outcome, std::move(passed), invited}.hold();
  for (const Trial& trial : all) {
    if (runner.checks() == nullptr || kernel_of(trial, outcome) != nullptr)
      outcome.modes.try_emplace(memory_mode(trial.config), trial);
  }
}

}  // namespace gtune
