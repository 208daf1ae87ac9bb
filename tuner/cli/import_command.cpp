#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/clock.hpp"
#include "common/hash.hpp"
#include "common/units.hpp"
#include "db/records/json_support.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/search/replay.hpp"

namespace gtune {
namespace {

struct Import {
  std::string file;
  DeviceInfo device;
  Workload workload;
  RecordedObjective objective;
  std::vector<Trial> trials;
  std::optional<std::size_t> best_index;
  std::int64_t added = 0;

  [[nodiscard]] std::int64_t failed() const {
    return std::ranges::count_if(trials,
                                 [](const Trial& trial) { return trial.result.status != Status::kOk; });
  }
  /// Null if all failed, or if the objective is in doubt.
  [[nodiscard]] const Trial* best() const { return best_index ? &trials.at(*best_index) : nullptr; }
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

/// The same for the same results, whatever their file is called.
std::string tag_of(const RecordedSpace& space) {
  std::string results;
  for (const auto& [config, recording] : space.points)
    results += fmt::format("{} {}\n", to_text(config), recording.time_us.value_or(0));
  return hash_text(results).substr(0, 8);
}

Workload workload_of(const std::string& file, const RecordedSpace& space, const Flags& flags) {
  const std::string file_name = std::filesystem::path{file}.filename().string();
  const std::string kernel = space.kernel.empty() ? file_name.substr(0, file_name.find('.')) : space.kernel;
  Workload workload{.family = spec::family_name_from(flags.family.value_or(kernel)),
                    .settings = space.settings};
  workload.batch = std::max<std::int64_t>(integer_or(workload.settings, "batch", 1), 1);
  workload.settings.erase("batch");
  workload.settings[kImportedFrom] = space.format;
  if (const auto& sides = space.problem_size; !sides.empty()) {
    workload.size = {sides[0], sides.size() > 1 ? sides[1] : 1};
    if (sides.size() > 2 && sides[2] > 1) workload.settings["depth"] = sides[2];
  }
  // Within a workload the fastest of all files wins. That would be wrong under another objective, and for two
  // kernels that share only the name of their files.
  const RecordedObjective& objective = space.objective;
  if (!objective.is_time())
    workload.settings["objective"] = (objective.is_maximized ? "max:" : "min:") + objective.name;
  if (!objective.is_time() || (space.kernel.empty() && !flags.family))
    workload.settings["results"] = tag_of(space);
  return workload;
}

Import import_of(const std::string& file, const RecordedSpace& space, const Flags& flags) {
  if (space.points.empty()) throw InputError{file + " holds no results"};
  // Two files that name no device may well come from two.
  const std::string device = space.device.empty() ? "unnamed GPU " + tag_of(space) : space.device;
  Import import{file,
                {DeviceKind::kGpu, flags.device_name.value_or(device)},
                workload_of(file, space, flags),
                space.objective};
  const RecordedPoint* best = space.objective.doubt.empty() ? optimum_of(space) : nullptr;
  for (const RecordedPoint& point : space.points) {
    if (&point == best) import.best_index = import.trials.size();
    import.trials.push_back(trial_of(import, point.first, point.second));
  }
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

/// Another of gtune's databases.
struct Sibling {
  std::string file;
  Store store;
  Merged merged;
};

/// Absent for another tuner's file.
std::optional<Store> open_sibling(const std::string& file) {
  if (std::error_code unknown; std::filesystem::file_size(file, unknown) == 0)
    throw InputError{file + " is empty"};
  if (file.ends_with(".db.gz")) throw InputError{file + " is a gzipped database; unpack it first"};
  if (std::error_code unknown; !std::filesystem::is_regular_file(file, unknown)) return std::nullopt;
  std::optional<Store> store = open_if_database(file);
  if (store) store->check();
  return store;
}

/// The sweeps of which the files hold only shards.
std::set<std::string> finishing_commands(const std::vector<Sibling>& siblings, const Invocation& invocation) {
  std::set<std::string> commands;
  for (const Sibling& sibling : siblings) {
    std::set<std::string> own;
    for (const StoredRun& run : sibling.store.runs()) {
      if (run.finished)
        std::erase_if(own, [&](const std::string& command) { return run.run.command.starts_with(command); });
      const std::optional<std::string>& command = run.run.options.finishing_command;
      if (command && run.kind == RunKind::kSweep) own.insert(*command);
    }
    for (const std::string& command : own) commands.insert(command + invocation.database_flag());
  }
  return commands;
}

std::string import_json(const std::vector<Import>& imports, const std::vector<Sibling>& siblings,
                        const Store& store, const std::set<std::string>& to_finish) {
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
  for (const Sibling& sibling : siblings) {
    trials += sibling.merged.trials;
    failed += sibling.merged.failed;
    added += sibling.merged.added;
  }
  if (!siblings.empty()) {
    best.clear();
    for (const auto& [device, trial] : store.winners()) best.push_back(trial_json(device, trial));
  }
  return text_of(
      {{"trials", trials}, {"failed", failed}, {"added", added}, {"best", best}, {"to_finish", to_finish}});
}

std::string import_text(const Import& import) {
  const auto lines = [](const std::string& sentence) { return paragraph("", printable(sentence)); };
  std::string text = lines(fmt::format("{}: {} trials of {} on {}; {} had failed, and {} are new here.",
                                       import.file, import.trials.size(), import.workload.family,
                                       import.device.name, import.failed(), import.added));
  if (const Trial* best = import.best()) {
    Config parameters = kernel_part(best->config);
    parameters.erase("variant");
    const RecordedObjective& objective = import.objective;
    const std::string measure =
        objective.is_time()
            ? ""
            : fmt::format(", with the {} {},", objective.is_maximized ? "highest" : "lowest", objective.name);
    text += lines(fmt::format("The best{} took {}: {}", measure, format_time(best->result.timing.median_us),
                              to_text(parameters)));
  }
  if (!import.objective.doubt.empty())
    text += lines(fmt::format("It has no winner, because {}.", import.objective.doubt));
  return text;
}

}  // namespace

Exit run_import(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  // All are read first, so that a bad one leaves the database as it was.
  std::vector<Import> imports;
  std::vector<Sibling> siblings;
  for (const std::string& file : flags.files) {
    if (std::error_code missing; std::filesystem::equivalent(file, invocation.database(), missing))
      throw InputError{file + " is the database that is being imported into"};
    if (std::optional<Store> store = open_sibling(file)) {
      siblings.push_back({file, std::move(*store)});
    } else {
      for (const RecordedSpace& space : read_recorded_spaces(file, parse_objective(flags.objective)))
        imports.push_back(import_of(file, space, flags));
    }
  }
  if (!siblings.empty() && (flags.family || flags.device_name))
    throw InputError{"--family and --card rename other tuners' results, and not those of a gtune database"};
  Store store = Store::open_for_writing(invocation.database());
  for (Import& import : imports) store_import(import, flags, store);
  for (Sibling& sibling : siblings) sibling.merged = store.merge(sibling.store);

  const std::set<std::string> to_finish = finishing_commands(siblings, invocation);
  if (flags.json) {
    for (const Import& import : imports) {
      if (!import.objective.doubt.empty()) fmt::print(stderr, "{}", import_text(import));
    }
    fmt::print("{}", import_json(imports, siblings, store, to_finish));
    return Exit::kDone;
  }
  for (const Import& import : imports) fmt::print("{}", import_text(import));
  for (const auto& [file, source, merged] : siblings)
    fmt::print("{}: {} trials; {} had failed, and {} are new here.\n", printable(file), merged.trials,
               merged.failed, merged.added);
  for (const std::string& command : to_finish)
    fmt::print("Shards name no winners. To measure their leaders together: {}\n", printable(command));
  fmt::print("See: gtune view{}{}\n", imports.empty() ? "" : " " + imports.back().workload.family,
             invocation.database_flag());
  return Exit::kDone;
}

}  // namespace gtune
