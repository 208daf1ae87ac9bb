#include "tuner/sweep/kernel_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tuner/measure/transfer_config.hpp"
#include "tuner/process/channel.hpp"
#include "tuner/sweep/finals.hpp"
#include "tuner/sweep/transfer_search.hpp"

namespace gtune {

std::vector<Config> search_order(std::vector<Config> valid, const SweepOptions& options) {
  const Budget& budget = options.budget;
  const bool may_be_cut = budget.seconds || budget.configs.value_or(std::ssize(valid)) < std::ssize(valid);
  if (options.strategy == Strategy::kRandom || (options.strategy == Strategy::kAuto && may_be_cut)) {
    std::mt19937_64 random{options.seed};
    std::ranges::shuffle(valid, random);
  }
  if (options.strategy == Strategy::kAuto && may_be_cut) {
    // The variants take turns, so that even a small budget compares them all.
    std::map<Value, int> seen;
    std::multimap<int, Config> by_turn;
    for (Config& config : valid) {
      const int turn = seen[config.at("variant")]++;
      by_turn.emplace(turn, std::move(config));
    }
    valid.clear();
    for (auto& [turn, config] : by_turn) valid.push_back(std::move(config));
  }
  if (budget.configs && *budget.configs < std::ssize(valid))
    valid.resize(static_cast<std::size_t>(*budget.configs));
  return valid;
}

KernelSearch::KernelSearch(TrialRunner& runner, const Workload& workload)
    : runner_{runner}, workload_{workload} {
  const SweepContext& context = runner.context();
  Enumeration space = enumerate(context.family.space(workload, runner.info()), context.options.overrides);
  if (space.valid.empty()) emptiness_ = why_empty(space);
  baseline_ = placed(context.family.baseline(runner.info()));
  for (const Config& kernel : search_order(std::move(space.valid), context.options)) {
    waiting_.push_back(runner.plan(workload, placed(kernel)));
    baseline_competes_ |= waiting_.back().trial.config == baseline_;
  }
  if (!baseline_competes_) waiting_.push_front(runner.plan(workload, baseline_));
  // First, so that it is neither dropped as a loser nor cut by the budget.
  const auto baseline =
      std::ranges::find(waiting_, baseline_, [](const auto& planned) { return planned.trial.config; });
  waiting_.splice(waiting_.begin(), waiting_, baseline);
}

Config KernelSearch::placed(const Config& kernel) const {
  if (runner_.info().kind == DeviceKind::kGpu) {
    return fitted(runner_, workload_, kernel, {runtime::Mode::kDevice, workload_.batch});
  }
  Config config = kernel;
  config["memory"] = std::string{name(MemoryMode::kPageable)};
  return config;
}

Outcome KernelSearch::run(std::optional<double> allowance_s, Progress& progress) {
  Outcome outcome{workload_};
  outcome.setback = emptiness_;
  std::map<std::string, double> leaders_us;
  const auto start = Clock::now();
  while (!waiting_.empty()) {
    const bool has_answer = !outcome.kernels.empty() && waiting_.front().trial.config != baseline_;
    if (allowance_s && has_answer && Seconds{Clock::now() - start}.count() > *allowance_s) {
      // What is stored costs nothing.
      waiting_.remove_if([](const auto& planned) { return !planned.settled; });
      allowance_s.reset();
      continue;
    }
    const auto next =
        std::ranges::find_if(waiting_, [this](const auto& planned) { return runner_.ready(planned); });
    if (next == waiting_.end()) {
      runner_.context().compiler.wait();
      continue;
    }
    // Each variant has a leader of its own, so that the variants' bests are all measured well.
    const bool is_baseline = next->trial.config == baseline_;
    const auto leader = leaders_us.find(variant_of(next->trial));
    Trial trial =
        runner_.run(std::move(*next),
                    leader == leaders_us.end() || is_baseline ? std::nullopt : std::optional{leader->second});
    waiting_.erase(next);
    progress.advance(1);

    if (trial.result.status != Status::kOk) {
      outcome.failed_variants.try_emplace(variant_of(trial), trial.result);
      if (outcome.setback.empty())
        outcome.setback = fmt::format("{}: {}", name(trial.result.status), trial.result.reason);
      continue;
    }
    if (is_baseline) outcome.kernel_baseline = trial;
    if (is_baseline && !baseline_competes_) continue;
    const double time_us = trial.result.timing.median_us;
    double& leader_us = leaders_us.try_emplace(variant_of(trial), time_us).first->second;
    leader_us = std::min(leader_us, time_us);
    outcome.kernels.push_back(std::move(trial));
  }
  if (!outcome.kernels.empty()) outcome.setback.clear();
  for (const Trial& trial : outcome.kernels) outcome.failed_variants.erase(variant_of(trial));
  sort_by_time(outcome.kernels);
  return outcome;
}

}  // namespace gtune
