// The commands that only read results.
#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "db/files.hpp"
#include "db/records/units.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/export/csv.hpp"
#include "tuner/export/header.hpp"
#include "tuner/export/spec_header.hpp"
#include "tuner/export/t4.hpp"
#include "tuner/export/winners_table.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

enum class Format : std::uint8_t { kHeader, kCsv, kJson, kT4 };
constexpr auto names_of(Format /*tag*/) { return names("header", "csv", "json", "t4"); }

/// Having no results yet is no mistake, but naming a file that is not there is one.
bool nothing_stored_yet(const Invocation& invocation) {
  return !invocation.flags.db && !std::filesystem::exists(invocation.database());
}

std::vector<Winner> stored_winners(const Invocation& invocation) {
  std::vector<Winner> winners;
  if (!nothing_stored_yet(invocation)) winners = read_winners(invocation.database(), invocation.flags.family);
  // Results can be read without knowing their family, but a name that has none may be a typing error.
  if (winners.empty() && invocation.flags.family) static_cast<void>(invocation.family());
  return winners;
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
    const std::string size = workload.width > 0 ? fmt::format(" {}x{}", workload.width, workload.height) : "";
    const std::string next =
        fmt::format("{}{} {} on {}", workload.family, size, to_text(workload.settings), device.name);
    if (next != title) {
      if (!title.empty()) table.add({""});
      table.add({title = next});
      table.add({"", "batch", "data in", "call", "per frame", "±", "configuration"});
    }
    const Timing& timing = trial.result.timing;
    table.add({is_imported(workload) ? "" : std::string{name(workload.precision)},
               std::to_string(workload.batch), std::string{name(caller_memory(memory_mode(trial.config)))},
               format_time(timing.median_us), format_time(frame_us(trial)),
               is_imported(workload) && timing.samples_us.size() == 1
                   ? "-"
                   : fmt::format("{:.1f}%", 50 * (timing.high_us - timing.low_us) / timing.median_us),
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

[[noreturn]] void refuse_for_lack_of(std::string_view what, const Invocation& invocation) {
  const std::string family = invocation.family().name();
  throw InputError{fmt::format(
      "{} has no {} for {}; run `gtune sweep {}{}` first", invocation.database().string(), what, family,
      invocation.spec ? shell_quoted(invocation.spec->spec().file) : family, invocation.database_flag())};
}

bool is_of_other_source(const spec::SpecFamily& family, const Winner& winner) {
  return !is_imported(winner.trial.workload) && !winner.trial.key.starts_with(family.key_prefix());
}

/// Results can be read where their source is not.
void warn_of_changed_source(const spec::SpecFamily& family, const std::vector<Winner>& winners) try {
  const auto outdated =
      std::ranges::count_if(winners, std::bind_front(is_of_other_source, std::cref(family)));
  if (outdated == 0) return;
  fmt::print(stderr, "{} has changed since {} of these winners were verified; sweep their workloads again.\n",
             family.spec().program.source.string(), outdated);
} catch (const InputError&) {
  return;
}

Export spec_header_of(const Invocation& invocation, std::vector<Winner> winners) {
  std::erase_if(winners,
                [](const Winner& winner) { return memory_mode(winner.trial.config) != MemoryMode::kDevice; });
  if (winners.empty()) refuse_for_lack_of("winners on the card's memory", invocation);
  spec::SpecFamily& family = *invocation.spec;
  const auto is_outdated = std::bind_front(is_of_other_source, std::cref(family));
  if (std::ranges::all_of(winners, is_outdated)) {
    warn_of_changed_source(family, winners);
  } else if (const std::size_t outdated = std::erase_if(winners, is_outdated); outdated > 0) {
    fmt::print(stderr, "Left out {} winners from before {} changed; sweep their workloads again.\n", outdated,
               family.spec().program.source.string());
  }
  family.use_card(winners.front().device);
  for (const spec::Variable& parameter : family.spec().parameters) {
    const auto assignment = family.program_source().file().assignment_of(parameter.name);
    if (assignment && family.program_source().is_given(parameter)) {
      fmt::print(stderr,
                 "{} sets {} itself. Include the header above that line, and write {}_{} for its value.\n",
                 assignment->place, parameter.name, macro_name(family.name()), parameter.name);
    }
  }
  return {spec_header(family, winners), winners.size()};
}

Export header_of(const Invocation& invocation, std::vector<Winner> winners) {
  const auto imported =
      std::erase_if(winners, [](const Winner& winner) { return is_imported(winner.trial.workload); });
  if (imported > 0 && !invocation.spec)
    throw InputError{"imported results have no kernel to make a header for; export them as json, csv or t4"};
  const Family& family = invocation.family();
  const auto outdated =
      std::erase_if(winners, [&](const Winner& winner) { return !is_runnable(family, winner); });
  if (winners.empty())
    refuse_for_lack_of(outdated > 0 ? "winners that this gtune can run" : "winners", invocation);
  if (outdated > 0)
    fmt::print(stderr, "Left out {} winners that this gtune cannot run; sweep their workloads again.\n",
               outdated);
  if (invocation.spec) return spec_header_of(invocation, std::move(winners));
  const auto on_card = [](const Winner& winner) { return winner.device.kind == DeviceKind::kGpu; };
  if (std::ranges::none_of(winners, on_card)) {
    fmt::print(stderr,
               "Only the CPU has been tuned, so the header's Plan runs the default kernel on any card.\n");
  }
  return {tuned_header(family, winners), winners.size()};
}

Export export_of(const Invocation& invocation, Format format) {
  if (format == Format::kHeader) return header_of(invocation, stored_winners(invocation));
  if (format == Format::kJson) {
    const std::vector<Winner> winners = stored_winners(invocation);
    if (winners.empty()) refuse_for_lack_of("winners", invocation);
    return {winners_to_json(winners), winners.size()};
  }
  const auto trials = nothing_stored_yet(invocation)
                          ? std::vector<DeviceTrial>{}
                          : read_trials(invocation.database(), invocation.flags.family.value());
  if (trials.empty()) refuse_for_lack_of("trials", invocation);
  Export result{"", trials.size()};
  result.text = format == Format::kCsv ? trials_to_csv(trials) : trials_to_t4(trials, result.rows);
  return result;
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
  if (invocation.spec) warn_of_changed_source(*invocation.spec, winners);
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
                                     format == Format::kCsv || format == Format::kT4 ? "trials" : "winners",
                                     output));
  return Exit::kDone;
}

}  // namespace gtune
