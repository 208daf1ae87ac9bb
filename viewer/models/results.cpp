#include "viewer/models/results.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/units.hpp"
#include "db/winners_file.hpp"

namespace gtune::viewer {
namespace {

constexpr const char* kHowToBegin =
    "Tune a kernel with `gtune sweep smooth`, or trace a program with `gtune profile -- ./app`. The pages "
    "fill in as it runs.";

/// Makes a run for each device and family. As in a sweep, a GPU's run includes its host's CPU trials.
Store store_of(const std::vector<Winner>& winners) {
  Store store = Store::in_memory();
  std::map<std::pair<std::string, std::string>, std::vector<const Winner*>> by_run;
  for (const Winner& winner : winners) {
    if (winner.device.kind == DeviceKind::kGpu)
      by_run[{winner.device.name, winner.trial.workload.family}].push_back(&winner);
  }
  for (const Winner& winner : winners) {
    if (winner.device.kind == DeviceKind::kGpu) continue;
    const auto beside = std::ranges::find_if(by_run, [&](const auto& run) {
      return run.first.second == winner.trial.workload.family &&
             run.second.front()->device.kind == DeviceKind::kGpu &&
             run.second.front()->device.host.starts_with(winner.device.name);
    });
    (beside != by_run.end() ? beside->second : by_run[{winner.device.name, winner.trial.workload.family}])
        .push_back(&winner);
  }
  for (const auto& [key, members] : by_run) {
    const Winner& first = *members.front();
    const RunId run = store.begin_run(
        {key.second, "exported winners", Objective::kThroughput, first.device, first.trial.measured_at});
    std::vector<Nomination> nominations;
    for (const Winner* winner : members)
      nominations.push_back({store.add_trial(run, winner->device, winner->trial)});
    store.finish_run(run, {}, nominations);
  }
  return store;
}

std::string family_of(const StoredRun& run) {
  return run.kind == RunKind::kProfile ? kPrograms : run.run.family;
}

/// The latest of those that meet most of the request.
const StoredRun& run_for(const std::vector<StoredRun>& runs, const Request& request) {
  return *std::ranges::max_element(runs, {}, [&](const StoredRun& run) {
    return std::tuple{run.id == request.run, run.run.device.name == request.device,
                      family_of(run) == request.family, run.id};
  });
}

Catalogue catalogue_around(const std::vector<StoredRun>& runs, const StoredRun& chosen) {
  Catalogue catalogue{.device = chosen.run.device.name, .family = family_of(chosen), .run = chosen.id};
  std::set<std::string> devices;
  std::set<std::string> families;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    devices.insert(run->run.device.name);
    if (run->run.device.name != catalogue.device) continue;
    families.insert(family_of(*run));
    if (family_of(*run) == catalogue.family)
      catalogue.runs.push_back({run->id, run_title(*run) + (run->finished ? "" : " …"), run->run.command});
  }
  catalogue.devices.assign(devices.begin(), devices.end());
  catalogue.families.assign(families.begin(), families.end());
  std::ranges::stable_partition(catalogue.families,
                                [](const std::string& family) { return family != kPrograms; });
  return catalogue;
}

std::vector<WorkloadEntry> workloads_of(const SweepView& sweep) {
  std::set<Size> sizes;
  std::map<std::string, std::set<Value>> settings;
  for (const std::uint32_t workload : sweep.workloads()) {
    const Workload& work = sweep.index().workloads[workload];
    sizes.insert(work.size);
    for (const auto& [setting, value] : work.settings) settings[setting].insert(value);
  }
  std::vector<WorkloadEntry> entries;
  for (const std::uint32_t workload : sweep.workloads()) {
    const Workload& work = sweep.index().workloads[workload];
    std::string title = sizes.size() > 1 ? fmt::format("{} ", to_text(work.size)) : "";
    title += is_imported(work)        ? "imported"
             : is_whole_program(work) ? "whole program"
                                      : fmt::format("{}, batch {}", precision_title(work), work.batch);
    for (const auto& [setting, value] : work.settings) {
      if (settings.at(setting).size() > 1)
        title += ", " + (std::holds_alternative<std::string>(value) ? "" : setting + " ") + brief(value);
    }
    const TrialBrief* winner = sweep.winner(workload);
    entries.push_back(
        {work, title,
         winner == nullptr || !sweep.may_win(*winner) ? "no winner" : format_time(sweep.frame_us(*winner))});
  }
  return entries;
}

SweepFocus focus_for(const SweepView& sweep, const Request& request) {
  const auto& workloads = sweep.workloads();
  const TrialBrief* selected = request.trial ? sweep.index().find(*request.trial) : nullptr;
  if (std::ranges::count(sweep.trials(), selected) == 0) selected = nullptr;
  const auto asked = std::ranges::find(workloads, request.workload, [&](std::uint32_t i) {
    return std::optional{sweep.index().workloads[i]};
  });
  const TrialBrief* lead = selected != nullptr        ? selected
                           : asked == workloads.end() ? sweep.headline()
                                                      : nullptr;
  const std::uint32_t workload = lead != nullptr            ? lead->workload
                                 : asked != workloads.end() ? *asked
                                                            : workloads.front();
  const TrialBrief* winner = sweep.winner(workload);
  if (selected == nullptr) selected = winner != nullptr ? winner : sweep.trials_of(workload).front();
  return {sweep, workload, winner, selected};
}

Content sweep_page(const SweepFocus& focus, const Request& request) {
  switch (request.page) {
    case Page::kTransfers:
      return transfers_page(focus);
    case Page::kSpace:
      return space_page(focus, request.picks);
    case Page::kRoofline:
      return roofline_page(focus, request.picks);
    case Page::kTimeline:
      return timeline_page(focus, request.picks);
    case Page::kScaling:
      return scaling_page(focus, request.picks);
    case Page::kTrials:
      return trials_page(focus, request.picks, request.query);
    case Page::kSource:
      return source_page(focus, request.picks);
    case Page::kSummary:
      return summary_page(focus);
    case Page::kCompare:
      break;
  }
  return {};
}

}  // namespace

Results::Stamp Results::stamp_of_file() const {
  Stamp stamp;
  for (const std::string& file : {file_.string(), file_.string() + "-wal"}) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0) status = {};
    stamp.insert(stamp.end(), {static_cast<std::int64_t>(status.st_ino), status.st_size,
                               status.st_mtim.tv_sec, status.st_mtim.tv_nsec});
  }
  return stamp;
}

void Results::forget() {
  sweep_.reset();
  profile_.reset();
  store_.reset();
  index_.reset();
  runs_.clear();
}

void Results::refresh() {
  const Stamp stamp = stamp_of_file();
  if (stamp == stamp_ && store_) return;
  // A profile never changes and the index can be brought up to date, so they last while the file does.
  if (stamp_.empty() || stamp.front() != stamp_.front() || holds_only_winners_) forget();
  stamp_ = stamp;
  sweep_.reset();
  if (!std::filesystem::exists(file_)) return;
  store_ = open_if_database(file_);
  holds_only_winners_ = !store_;
  if (!store_) store_ = store_of(read_winners(file_, {}));
  runs_ = store_->runs();
}

Request Results::with_run_of_trial(Request request) const {
  const TrialBrief* trial =
      request.trial && sweep_ && sweep_->run().id == request.run ? index_->find(*request.trial) : nullptr;
  if (trial != nullptr && std::ranges::count(sweep_->trials(), trial) == 0) request.run = trial->run;
  return request;
}

void Results::show_sweep(const StoredRun& run, const Request& request, View& view) {
  profile_.reset();
  if (!sweep_ || sweep_->run().id != run.id) {
    sweep_.reset();
    if (!index_ || index_->family != run.run.family)
      index_ = std::make_shared<TrialIndex>(TrialIndex{run.run.family});
    // The window's table may still be reading the old one.
    if (index_.use_count() > 1) index_ = std::make_shared<TrialIndex>(*index_);
    store_->update(*index_);
    if (holds_only_winners_) {
      for (TrialBrief& trial : index_->trials) trial.elapsed_s.reset();
    }
    sweep_.emplace(*store_, index_, run);
  }
  if (sweep_->trials().empty()) {
    view.content.notes.emplace_back("This sweep has measured nothing yet.");
    return;
  }
  const SweepFocus focus = focus_for(*sweep_, request);
  const TrialBrief& selected = *focus.selected;
  view.catalogue.workloads = workloads_of(*sweep_);
  view.catalogue.workload = focus.work();
  const auto measured_by = std::ranges::find(runs_, selected.run, &StoredRun::id);
  view.selection = {selected.id, sweep_->title_of(selected) + ", " + sweep_->config_text(selected),
                    command_for(*index_, selected, (measured_by != runs_.end() ? *measured_by : run).run)};
  view.content = sweep_page(focus, request);
  if (holds_only_winners_)
    view.content.notes.emplace_back(
        "This file holds only winners. Baselines, traces and measured peaks are in the database.");
}

Request Results::request_for(const std::string& subject) {
  try {
    refresh();
  } catch (const std::exception&) {
    forget();  // The view will say why.
  }
  for (const StoredRun& run : runs_) {
    if (subject == std::to_string(static_cast<std::int64_t>(run.id))) return {.run = run.id};
    if (run.kind == RunKind::kSweep && subject == run.run.family) return {.family = subject};
  }
  if (runs_.empty()) return {.family = subject};
  throw InputError{fmt::format("{} has no family or run '{}'; its latest run is {}", file_.string(), subject,
                               static_cast<std::int64_t>(runs_.back().id))};
}

View Results::view(const Request& request) try {
  refresh();
  if (runs_.empty()) {
    return {request.page,
            Obstacle{"There are no results yet",
                     file_.string() + (store_ ? " has no runs" : " does not exist"), kHowToBegin}};
  }
  const StoredRun& run = run_for(runs_, with_run_of_trial(request));
  View view{.page = request.page, .catalogue = catalogue_around(runs_, run)};
  if (run.kind == RunKind::kSweep) {
    show_sweep(run, request, view);
  } else if (request.page != Page::kCompare) {
    sweep_.reset();
    if (!profile_ || profile_->run.id != run.id) profile_.emplace(*store_, run);
    view.content = profile_page(*profile_, request.page, request.picks);
  }
  if (request.page == Page::kCompare) view.content = compare_page(*store_, runs_, run, request.picks);
  return view;
} catch (const std::exception& error) {
  forget();
  return {request.page,
          Obstacle{"These results cannot be shown", error.what(),
                   "The file has not been changed. The results will appear when the file can be read."}};
}

}  // namespace gtune::viewer
