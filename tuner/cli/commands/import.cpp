
#include "common/units.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/results/importing.hpp"

namespace gtune {
namespace {

struct ImportFlags : Syntax {
  ImportFlags() : Syntax{"import", "Merge other gtune databases, or store other tuners' results"} {}

  const FlagList& files = add_list(
      required({"files", "", "gtune databases; Kernel Tuner caches, or T4 or KTT results; gzipped or not"}));
  const FlagText& family = add_text({"--family", "NAME", "What to call the kernel [as the file does]"});
  const FlagText& device = add_text({"--card", "NAME", "What to call the GPU [as the file does]"});
  const FlagText& objective = add_text(kRecordedObjectiveFlag);
};

std::string import_json(const ImportReport& report, const std::set<std::string>& to_finish) {
  std::int64_t trials = 0;
  std::int64_t failed = 0;
  std::int64_t added = 0;
  for (const Import& import : report.imports) {
    trials += std::ssize(import.trials);
    failed += import.failed();
    added += import.added;
  }
  for (const auto& [file, merged] : report.siblings) {
    trials += merged.trials;
    failed += merged.failed;
    added += merged.added;
  }
  Json best = Json::array();
  for (const auto& [device, trial] : report.winners) best.push_back(trial_json(device, trial));
  return text_of(
      {{"trials", trials}, {"failed", failed}, {"added", added}, {"best", best}, {"to_finish", to_finish}});
}

std::string import_text(const Import& import) {
  const auto lines = [](const std::string& sentence) { return paragraph("", printable(sentence)); };
  std::string text = lines(fmt::format("{}: {} trials of {} on {}; {} had failed, and {} are new here.",
                                       import.file, import.trials.size(), import.workload.family,
                                       import.device.name, import.failed(), import.added));
  if (const Trial* best = import.best()) {
    const RecordedObjective& objective = import.objective;
    const std::string measure =
        objective.is_time()
            ? ""
            : fmt::format(", with the {} {},", objective.is_maximized ? "highest" : "lowest", objective.name);
    text += lines(fmt::format("The best{} took {}: {}", measure, format_time(best->result.timing.median_us),
                              parameters_text(*best)));
  }
  if (!import.objective.doubt.empty())
    text += lines(fmt::format("It has no winner, because {}.", import.objective.doubt));
  return text;
}

Exit run_import(const Invocation& invocation, const ImportFlags& flags) {
  const ImportReport report = import_files(
      flags.files, {flags.family, flags.device, parse_objective(flags.objective), invocation.line},
      invocation.database());
  const std::vector<Import>& imports = report.imports;
  std::set<std::string> to_finish;
  for (const std::string& command : report.to_finish) to_finish.insert(command + invocation.database_flag());
  if (invocation.json) {
    for (const Import& import : imports) {
      if (!import.objective.doubt.empty()) fmt::print(stderr, "{}", import_text(import));
    }
    fmt::print("{}", import_json(report, to_finish));
    return Exit::kDone;
  }
  for (const Import& import : imports) fmt::print("{}", import_text(import));
  for (const auto& [file, merged] : report.siblings)
    fmt::print("{}: {} trials; {} had failed, and {} are new here.\n", printable(file), merged.trials,
               merged.failed, merged.added);
  for (const std::string& command : to_finish)
    fmt::print("Shards name no winners. To measure their leaders together: {}\n", printable(command));
  fmt::print("See: gtune view{}{}\n", imports.empty() ? "" : " " + imports.back().workload.family,
             invocation.database_flag());
  return Exit::kDone;
}

}  // namespace

Subcommand import_command() { return subcommand(run_import); }

}  // namespace gtune
