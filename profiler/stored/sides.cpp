#include "profiler/stored/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "db/winner_order.hpp"
#include "profiler/analysis/program/phases.hpp"
#include "profiler/stored/gather.hpp"

namespace gtune {
namespace {

/// An unfinished run may have chosen no winners yet, so its fastest trials are used instead.
std::vector<Winner> winners_of_run(const Store& store, const StoredRun& run) {
  std::vector<TrialId> ids;
  for (const auto& [trial, role] : store.roles(run.id)) {
    if (role == Role::kWinner) ids.push_back(trial);
  }
  if (!run.finished) {
    TrialIndex index{run.run.family};
    store.update(index);
    std::erase_if(index.trials, [&](const TrialBrief& trial) {
      return trial.run != run.id || trial.status != Status::kOk;
    });
    std::ranges::stable_sort(index.trials, {}, &TrialBrief::median_us);
    std::set<std::tuple<std::uint32_t, std::uint32_t, MemoryMode>> seen;
    for (const TrialBrief& trial : index.trials) {
      if (seen.emplace(trial.device, trial.workload, trial.memory).second) ids.push_back(trial.id);
    }
  }
  std::vector<Winner> winners;
  for (const TrialId id : ids) winners.push_back(store.trial(id).value());
  std::erase_if(winners, [&](const Winner& winner) { return winner.device.kind != run.run.device.kind; });
  return first_in_each_place(std::move(winners));
}

std::string data_flags_of(const RunOptions& options) {
  return fmt::format("{} and --seed {}", options.input ? "--input " + *options.input : "no --input",
                     options.seed);
}

ComparedSide side_of_profile(const Store& store, RunId run) {
  const Profile profile = store.profile(run).value();
  const Trace& trace = profile.trace;
  ComparedSide side{
      .title = fmt::format("run {}, a profile of {}", static_cast<std::int64_t>(run), profile.program),
      .run = run,
      .steady = store.steady_split(run),
      .events = event_groups(trace, phases_of(LinkedTrace{trace}).steady)};
  if (!trace.gpus.empty()) side.title += " on " + trace.gpus.front().device.name;
  if (is_partial(trace)) side.notes.emplace_back("Its trace is partial, so its totals may be too low.");
  const auto was_throttled = [](const TracedGpu& gpu) {
    return std::ranges::any_of(gpu.clocks, [](const ClockSample& sample) {
      return !sample.conditions.throttling.value_or("").empty();
    });
  };
  if (std::ranges::any_of(trace.gpus, was_throttled))
    side.notes.emplace_back("Its GPU was throttled at times.");
  return side;
}

}  // namespace

ComparedSide side_of_run(const Store& store, const StoredRun& run) {
  if (run.kind == RunKind::kProfile) return side_of_profile(store, run.id);
  ComparedSide side{.title = fmt::format("run {}, {}", static_cast<std::int64_t>(run.id), run.run.command),
                    .run = run.id,
                    .winners = winners_of_run(store, run),
                    .data = data_flags_of(run.run.options)};
  if (!run.finished)
    side.notes.emplace_back("It did not finish, so its fastest trials are compared instead of winners.");
  return side;
}

std::string device_title(const DeviceInfo& device) {
  return fmt::format("{} ({} {})", device.name, device.processors,
                     device.kind == DeviceKind::kCpu ? "threads" : "multiprocessors");
}

WinnerComparison compare_winners_of(ComparedSides& sides) {
  WinnerComparison comparison = compare_winners(sides[0].winners, sides[1].winners);
  if (!sides[0].data || !sides[1].data || sides[0].data == sides[1].data) return comparison;
  for (ComparedSide& side : sides) side.notes.push_back(fmt::format("It had {}.", side.data.value_or("")));
  for (WinnerRow& row : comparison.rows) {
    std::vector<Caveat>& caveats = row.difference.caveats;
    if (std::ranges::count(caveats, Caveat::kSameTrial) == 0) caveats.push_back(Caveat::kDataDiffers);
  }
  return comparison;
}

}  // namespace gtune
