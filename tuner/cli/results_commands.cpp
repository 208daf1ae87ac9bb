// The commands that only read results.
#include <fmt/format.h>

#include <algorithm>

#include "db/files.hpp"
#include "db/records/units.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/export/csv.hpp"
#include "tuner/export/header.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

enum class Format : std::uint8_t { kHeader, kCsv, kJson };
constexpr auto names_of(Format /*tag*/) { return names("header", "csv", "json"); }

/// Having no results yet is no mistake, but naming a file that is not there is one.
bool nothing_stored_yet(const Invocation& invocation) {
  return !invocation.flags.db && !std::filesystem::exists(invocation.database());
}

std::vector<Winner> stored_winners(const Invocation& invocation) {
  if (invocation.flags.family) static_cast<void>(invocation.family());
  return nothing_stored_yet(invocation) ? std::vector<Winner>{}
                                        : read_winners(invocation.database(), invocation.flags.family);
}

/// A file of exported winners holds none.
std::map<TrialId, double> energies_of(const std::vector<Winner>& winners, const Invocation& invocation) {
  std::map<TrialId, double> energies_j;
  const std::optional<Store> store = winners.empty() ? std::nullopt : open_if_database(invocation.database());
  if (!store) return energies_j;
  for (const Winner& winner : winners) {
    if (const auto joules = store->energy(winner.trial.id)) energies_j[winner.trial.id] = *joules;
  }
  return energies_j;
}

std::string winners_text(const std::vector<Winner>& winners) {
  Table table{"lrlrrrl"};
  std::string title;
  for (const auto& [device, trial] : winners) {
    const Workload& workload = trial.workload;
    const std::string next = fmt::format("{} {}x{} {} on {}", workload.family, workload.width,
                                         workload.height, to_text(workload.settings), device.name);
    if (next != title) {
      if (!title.empty()) table.add({""});
      table.add({title = next});
      table.add({"", "batch", "data in", "call", "per frame", "±", "configuration"});
    }
    const Timing& timing = trial.result.timing;
    table.add({std::string{name(workload.precision)}, std::to_string(workload.batch),
               std::string{name(caller_memory(memory_mode(trial.config)))}, format_time(timing.median_us),
               format_time(frame_us(trial)),
               fmt::format("{:.1f}%", 50 * (timing.high_us - timing.low_us) / timing.median_us),
               to_text(trial.config)});
  }
  return table.text();
}

Format format_of(const Flags& flags) {
  if (flags.format) return parse_name<Format>("--format", *flags.format);
  if (flags.output->ends_with(".csv")) return Format::kCsv;
  return flags.output->ends_with(".json") ? Format::kJson : Format::kHeader;
}

struct Export {
  std::string text;
  std::size_t rows = 0;
};

Export export_of(const Invocation& invocation, Format format) {
  const Family& family = invocation.family();
  const auto require_some = [&](bool empty, std::string_view what) {
    if (!empty) return;
    throw InputError{fmt::format("{} has no {} for {}; run `gtune sweep {}{}` first",
                                 invocation.database().string(), what, family.name(), family.name(),
                                 invocation.database_flag())};
  };
  if (format == Format::kCsv) {
    const auto trials = nothing_stored_yet(invocation) ? std::vector<DeviceTrial>{}
                                                       : read_trials(invocation.database(), family.name());
    require_some(trials.empty(), "trials");
    return {trials_to_csv(trials), trials.size()};
  }
  std::vector<Winner> winners = stored_winners(invocation);
  const auto outdated = format != Format::kHeader ? 0 : std::erase_if(winners, [&](const Winner& winner) {
    return !is_runnable(family, winner);
  });
  require_some(winners.empty(), outdated > 0 ? "winners that this gtune can run" : "winners");
  if (outdated > 0)
    fmt::print(stderr, "Left out {} winners that this gtune cannot run; sweep their workloads again.\n",
               outdated);
  const auto on_card = [](const Winner& winner) { return winner.device.kind == DeviceKind::kGpu; };
  if (format == Format::kHeader && std::ranges::none_of(winners, on_card)) {
    fmt::print(stderr,
               "Only the CPU has been tuned, so the header's Plan runs the default kernel on any card.\n");
  }
  return {format == Format::kJson ? winners_to_json(winners) : tuned_header(family, winners), winners.size()};
}

void check_destination(const Invocation& invocation, const std::string& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(output, invocation.database(), missing)) {
    throw InputError{output + " holds the results that are being read; export to another file"};
  }
  check_file_writable(output);
}

}  // namespace

Exit run_best(const Invocation& invocation) {
  const std::vector<Winner> winners = stored_winners(invocation);
  fmt::print("{}", invocation.flags.json ? best_json(winners, energies_of(winners, invocation))
                                         : winners_text(winners));
  if (winners.empty()) {
    fmt::print(stderr, "There are no winners yet. Try: gtune sweep {}{}\n",
               invocation.flags.family.value_or(invocation.families.front()->name()),
               invocation.database_flag());
  }
  return Exit::kDone;
}

Exit run_export(const Invocation& invocation) {
  const Format format = format_of(invocation.flags);
  const std::string& output = invocation.flags.output.value();
  if (output != "-") check_destination(invocation, output);
  const Export result = export_of(invocation, format);
  if (output == "-") {
    fmt::print("{}", result.text);
    return Exit::kDone;
  }
  write_file_atomically(output, result.text);
  fmt::print("{}", invocation.flags.json
                       ? export_json(output, name(format), result.rows)
                       : fmt::format("Wrote {} {} to {}.\n", result.rows,
                                     format == Format::kCsv ? "trials" : "winners", output));
  return Exit::kDone;
}

}  // namespace gtune
