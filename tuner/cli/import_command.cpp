#include <fmt/format.h>

#include <algorithm>

#include "db/records/clock.hpp"
#include "db/records/hash.hpp"
#include "db/records/json_support.hpp"
#include "db/records/units.hpp"
#include "db/store.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/search/recorded_space.hpp"
#include "tuner/spec/spec_file.hpp"

namespace gtune {
namespace {

struct Import {
  std::string file;
  DeviceInfo device;
  Workload workload;
  std::vector<Trial> trials;
  std::int64_t added = 0;

  [[nodiscard]] std::int64_t failed() const {
    return std::ranges::count_if(trials,
                                 [](const Trial& trial) { return trial.result.status != Status::kOk; });
  }
  /// Null if all failed.
  [[nodiscard]] const Trial* best() const {
    const auto fastest = std::ranges::min_element(trials, {}, [](const Trial& trial) {
      return std::pair{trial.result.status != Status::kOk, trial.result.timing.median_us};
    });
    return fastest->result.status == Status::kOk ? &*fastest : nullptr;
  }
};

Trial trial_of(const Import& import, const Config& parameters, const Recording& recording) {
  Trial trial{.workload = import.workload,
              .config = {{"variant", import.workload.family}, {"memory", "device"}}};
  for (const auto& [name, value] : parameters) {
    const bool is_taken = name == "variant" || kernel_part({{name, value}}).empty();
    trial.config[is_taken ? "kernel_" + name : name] = value;
  }
  trial.result.status = recording.status;
  if (recording.time_us) {
    Timing& timing = trial.result.timing;
    timing = summarise(recording.samples_us.empty() ? std::vector{*recording.time_us} : recording.samples_us);
    // The file's own figure stands, though most give a mean.
    timing.median_us = *recording.time_us;
    timing.low_us = std::min(timing.low_us, timing.median_us);
    timing.high_us = std::max(timing.high_us, timing.median_us);
  } else {
    trial.result.reason = "so the imported file says";
  }
  trial.key =
      hash_text(fmt::format("{}\n{}\n{}\n{} {}", import.device.name, to_text(trial.workload),
                            to_text(trial.config), name(recording.status), recording.time_us.value_or(0)));
  return trial;
}

Import read_import(const std::string& file, const Flags& flags) {
  const RecordedSpace space = read_recorded_space(file);
  if (space.points.empty()) throw InputError{file + " holds no results"};
  const std::string file_name = std::filesystem::path{file}.filename().string();
  const std::string kernel = space.kernel.empty() ? file_name.substr(0, file_name.find('.')) : space.kernel;
  Import import{
      file,
      {DeviceKind::kGpu, flags.card.value_or(space.device.empty() ? "an unnamed card" : space.device)},
      {.family = spec::family_name_from(flags.family.value_or(kernel)),
       .settings = {{kImportedFrom, space.format}}}};
  if (const auto& sides = space.problem_size; !sides.empty()) {
    import.workload.width = sides[0];
    import.workload.height = sides.size() > 1 ? sides[1] : 1;
    if (sides.size() > 2 && sides[2] > 1) import.workload.settings["depth"] = sides[2];
  }
  for (const auto& [config, recording] : space.points)
    import.trials.push_back(trial_of(import, config, recording));
  return import;
}

/// Trials that are stored already are not stored again.
void store_import(Import& import, const Flags& flags, Store& store) {
  std::vector<Trial*> added;
  for (Trial& trial : import.trials) {
    const std::optional<Trial> stored = store.find_trial(trial.key);
    if (stored) trial.id = stored->id;
    if (!stored) added.push_back(&trial);
  }
  import.added = std::ssize(added);
  const RunId run =
      store.begin_run({import.workload.family, flags.line, Objective::kKernel, import.device, utc_now()});
  store.add_trials(run, import.device, added);
  std::vector<std::pair<TrialId, Role>> used;
  for (const Trial& trial : import.trials) used.emplace_back(trial.id, Role::kCandidate);
  std::vector<Nomination> nominations;
  if (const Trial* best = import.best()) {
    used.insert(used.end(), {{best->id, Role::kWinner}, {best->id, Role::kModeWinner}});
    nominations.push_back({best->id, kImportedFrom, true});
  }
  store.finish_run(run, used, nominations);
}

std::string import_json(const std::vector<Import>& imports) {
  std::int64_t trials = 0;
  std::int64_t failed = 0;
  std::int64_t added = 0;
  Json best = Json::array();
  for (const Import& import : imports) {
    trials += std::ssize(import.trials);
    failed += import.failed();
    added += import.added;
    if (import.best() != nullptr) best.push_back(trial_json(import.device, *import.best()));
  }
  return text_of({{"trials", trials}, {"failed", failed}, {"added", added}, {"best", best}});
}

std::string import_text(const Import& import) {
  std::string text = fmt::format("{}: {} trials of {} on {}; {} had failed, and {} are new here.",
                                 import.file, import.trials.size(), import.workload.family,
                                 import.device.name, import.failed(), import.added);
  if (const Trial* best = import.best()) {
    Config parameters = kernel_part(best->config);
    parameters.erase("variant");
    text +=
        fmt::format(" The best took {}: {}", format_time(best->result.timing.median_us), to_text(parameters));
  }
  return paragraph("", printable(text));
}

}  // namespace

Exit run_import(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  // All are read first, so that a bad one leaves the database as it was.
  std::vector<Import> imports;
  for (const std::string& file : flags.files) imports.push_back(read_import(file, flags));
  Store store = Store::open_for_writing(invocation.database());
  for (Import& import : imports) store_import(import, flags, store);
  if (flags.json) {
    fmt::print("{}", import_json(imports));
    return Exit::kDone;
  }
  for (const Import& import : imports) fmt::print("{}", import_text(import));
  fmt::print("See: gtune view {}{}\n", imports.back().workload.family, invocation.database_flag());
  return Exit::kDone;
}

}  // namespace gtune
