#include "tuner/check/check.hpp"

#include <algorithm>
#include <map>

#include "tuner/sweep/trial_runner.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

/// The GPU's own memory comes first, as in a sweep, so that nothing else has been in the worker before it.
bool depends_on_host(const CheckedWinner* winner) { return !is_on_gpu(winner->committed.trial); }

/// Judges by this device's own properties, whatever the file says of them.
bool still_runs(const Family& family, const DeviceInfo& device, const Trial& trial) {
  return (device.kind == DeviceKind::kGpu || memory_mode(trial.config) == MemoryMode::kPageable) &&
         is_runnable(family, {device, trial});
}

/// One worker, and an empty store from which nothing can be reused.
class RoundOfChecks {
 public:
  RoundOfChecks(const Family& family, const CheckOptions& options, const CheckDevices& devices,
                Progress& progress)
      : family_{family}, options_{options}, devices_{devices}, progress_{progress} {}

  void measure(const std::vector<CheckedWinner*>& winners) {
    std::map<std::pair<Cache, bool>, std::vector<CheckedWinner*>> by_setup;
    for (CheckedWinner* winner : winners) {
      const Trial& trial = winner->committed.trial;
      const bool on_input = trial.workload.size == options_.input_size;
      by_setup[{trial.cache, on_input}].push_back(winner);
    }
    for (const auto& [setup, alike] : by_setup)
      measure_alike(alike, {.cache = setup.first, .input = setup.second ? options_.input : UserInput{}});
  }

 private:
  void measure_alike(const std::vector<CheckedWinner*>& winners, const SweepOptions& setup) {
    SweepContext context{family_, setup, store_, devices_.compiler,
                         store_.begin_run({.device = devices_.info})};
    TrialRunner runner{context, *device_, devices_.info};
    // This starts the compiles, so that they run side by side.
    for (const CheckedWinner* winner : winners)
      runner.plan(winner->committed.trial.workload, winner->committed.trial.config);
    const Peaks peaks = runner.peaks();
    for (CheckedWinner* winner : winners) {
      const Trial& committed = winner->committed.trial;
      Trial trial = std::move(runner.rerun_in_turn({committed}).front());
      // An edit may have made a spec's winner skip work that the timed data does not show.
      if (runner.checks() != nullptr && trial.result.status == Status::kOk && winner->rounds.empty())
        runner.checks()->passes_further_data(trial);
      // The runner leaves a transient failure without a key.
      CheckRound round{.failure_may_pass = trial.key.empty(), .peaks = peaks};
      const bool is_slow =
          trial.result.status == Status::kTimeout ||
          trial.result.timing.median_us > committed.result.timing.median_us * (1 + options_.fail_over);
      if (is_slow && (depends_on_host(winner) || trial.result.status == Status::kTimeout))
        round.core_share = devices_.probe_core_share();
      round.result = std::move(trial.result);
      winner->rounds.push_back(std::move(round));
      progress_.advance(1);
    }
  }

  const Family& family_;
  const CheckOptions& options_;
  const CheckDevices& devices_;
  Progress& progress_;
  Store store_ = Store::in_memory();
  std::unique_ptr<Device> device_ = devices_.make_device();
};

}  // namespace

std::vector<Winner> winners_for(const DeviceInfo& device, std::vector<Winner> winners) {
  const auto memory_gap = [&](const Winner& winner) {
    return std::abs(static_cast<double>(winner.device.memory_bytes) -
                    static_cast<double>(device.memory_bytes));
  };
  std::erase_if(winners, [&](const Winner& winner) {
    const DeviceInfo& other = winner.device;
    return other.kind != device.kind || other.name != device.name || other.processors != device.processors ||
           memory_gap(winner) > 0.1 * static_cast<double>(device.memory_bytes);
  });
  if (winners.empty()) return winners;
  const std::int64_t nearest = std::ranges::min_element(winners, {}, memory_gap)->device.memory_bytes;
  std::erase_if(winners, [&](const Winner& winner) { return winner.device.memory_bytes != nearest; });
  return winners;
}

std::vector<CheckedWinner> check_winners(const Family& family, const std::vector<Winner>& winners,
                                         const CheckOptions& options, const CheckDevices& devices,
                                         Progress& progress) {
  std::vector<CheckedWinner> checked;
  for (const Winner& winner : winners) checked.push_back({winner});
  std::vector<CheckedWinner*> in_doubt;
  for (CheckedWinner& winner : checked) {
    if (still_runs(family, devices.info, winner.committed.trial)) {
      in_doubt.push_back(&winner);
    } else {
      winner.judgement = {CheckVerdict::kRegression,
                          "this gtune cannot run its workload or its configuration"};
    }
  }
  std::ranges::stable_sort(in_doubt, {}, depends_on_host);

  for (int round = 1; !in_doubt.empty(); ++round) {
    if (round > 1) devices.pause();
    progress.begin("round " + std::to_string(round), round / (round + 1.0),
                   static_cast<double>(in_doubt.size()));
    RoundOfChecks{family, options, devices, progress}.measure(in_doubt);
    std::erase_if(in_doubt, [&](CheckedWinner* winner) {
      winner->judgement = judge_rounds(winner->committed, devices.info, winner->rounds, options.fail_over);
      return winner->judgement.has_value();
    });
  }
  return checked;
}

}  // namespace gtune
