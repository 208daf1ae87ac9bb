#include "tuner/results/importing.hpp"

#include <fmt/format.h>

#include "common/clock.hpp"
#include "common/hash.hpp"
#include "db/winners_file.hpp"
#include "tuner/export/formats.hpp"
#include "tuner/frontends/front_ends.hpp"
#include "tuner/measure/sampling.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/search/recorded_space.hpp"

namespace gtune {
namespace {

Trial trial_of(const Import& import, const Config& parameters, const RecordedResult& recording) {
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

/// gtune's own T4 files name their axes, which then arrive among the settings. Other files list only lengths.
Size take_size(Shape lengths, Values& settings) {
  const auto named = settings.find(kAxesKey);
  if (const auto size = named != settings.end() ? parse_axes(to_text(named->second)) : std::nullopt) {
    settings.erase(named);
    for (const Axis& axis : size->axes()) settings.erase(axis.name);
    return *size;
  }
  if (lengths.empty()) return {};
  while (lengths.size() > 2 && lengths.back() == 1) lengths.pop_back();
  if (lengths.size() > kMaxAxes)
    throw InputError{fmt::format("a problem size has at most {} dimensions", kMaxAxes)};
  std::vector<std::string> axes{"width", "height"};
  while (axes.size() < lengths.size())
    axes.push_back(axes.size() == 2 ? "depth" : fmt::format("axis{}", axes.size() + 1));
  return size_of(lengths, axes).value();
}

Workload workload_of(const std::string& file, const RecordedSpace& space, const ImportOptions& options) {
  const std::string file_name = std::filesystem::path{file}.filename().string();
  const std::string kernel = space.kernel.empty() ? file_name.substr(0, file_name.find('.')) : space.kernel;
  Workload workload{.family = usable_family_name(options.family.value_or(kernel)),
                    .settings = space.settings};
  workload.batch = std::max<std::int64_t>(integer_or(workload.settings, "batch", 1), 1);
  workload.settings.erase("batch");
  workload.settings[kImportedFrom] = space.format;
  workload.size = take_size(space.problem_size, workload.settings);
  // Within a workload the fastest of all files wins. That would be wrong under another objective, and for two
  // kernels that share only the name of their files.
  const RecordedObjective& objective = space.objective;
  if (!objective.is_time())
    workload.settings["objective"] = (objective.is_maximized ? "max:" : "min:") + objective.name;
  if (!objective.is_time() || (space.kernel.empty() && !options.family))
    workload.settings["results"] = tag_of(space);
  return workload;
}

Import import_of(const std::string& file, const RecordedSpace& space, const ImportOptions& options) {
  if (space.points.empty()) throw InputError{file + " holds no results"};
  // Two files that name no device may well come from two.
  const std::string device = space.device.empty() ? "unnamed GPU " + tag_of(space) : space.device;
  Import import{file,
                {DeviceKind::kGpu, options.device.value_or(device)},
                workload_of(file, space, options),
                space.objective};
  const RecordedPoint* best = space.objective.doubt.empty() ? optimum_of(space) : nullptr;
  for (const RecordedPoint& point : space.points) {
    if (&point == best) import.best_index = import.trials.size();
    import.trials.push_back(trial_of(import, point.first, point.second));
  }
  return import;
}

/// Trials that are stored already are not stored again.
void store_import(Import& import, const ImportOptions& options, Store& store) {
  std::vector<Trial*> added;
  for (Trial& trial : import.trials) {
    const std::optional<Trial> stored = store.find_trial(trial.key);
    if (stored) trial.id = stored->id;
    if (!stored) added.push_back(&trial);
  }
  import.added = std::ssize(added);
  const RunId run = store.begin_run(
      {import.workload.family, options.command, Objective::kKernel, import.device, utc_now()});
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

/// The sweeps of which the database holds only shards.
std::set<std::string> finishing_commands(const Store& store) {
  std::set<std::string> commands;
  for (const StoredRun& stored : store.runs()) {
    const Run& run = stored.run;
    if (stored.finished)
      std::erase_if(commands, [&](const std::string& command) { return run.command.starts_with(command); });
    if (run.options.finishing_command && stored.kind == RunKind::kSweep)
      commands.insert(*run.options.finishing_command);
  }
  return commands;
}

}  // namespace

ImportReport import_files(const std::vector<std::string>& files, const ImportOptions& options,
                          const std::filesystem::path& database) {
  ImportReport report;
  std::vector<std::pair<std::string, Store>> sources;
  for (const std::string& file : files) {
    if (std::error_code missing; std::filesystem::equivalent(file, database, missing))
      throw InputError{file + " is the database that is being imported into"};
    if (std::optional<Store> source = open_sibling(file)) {
      sources.emplace_back(file, std::move(*source));
    } else {
      for (const RecordedSpace& space : read_recorded_spaces(file, options.objective))
        report.imports.push_back(import_of(file, space, options));
    }
  }
  if (!sources.empty() && (options.family || options.device))
    throw InputError{"--family and --card rename other tuners' results, and not those of a gtune database"};

  Store store = Store::open_for_writing(database);
  for (Import& import : report.imports) {
    store_import(import, options, store);
    if (import.best() != nullptr) report.winners.push_back({import.device, *import.best()});
  }
  for (const auto& [file, source] : sources) {
    report.siblings.push_back({file, store.merge(source)});
    report.to_finish.merge(finishing_commands(source));
  }
  if (!sources.empty()) report.winners = store.winners();
  return report;
}

}  // namespace gtune
