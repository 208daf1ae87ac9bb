#include <fmt/format.h>

#include "common/units.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/flag_groups.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/table.hpp"

namespace gtune {
namespace {

struct BestFlags {
  FlagText family;
  WinnerKindFlags kind;

  Syntax syntax() {
    return {"best",
            "Show the stored winners",
            DatabaseUse::kOwnOrExample,
            {{"family", &family, "", "Show only this family's winners"},
             kind.cache_flag(),
             kind.objective_flag()}};
  }
};

/// A winners file holds no energies.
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
    const std::string size = workload.size.is_known() ? fmt::format(" {}", to_text(workload.size)) : "";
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

Exit run_best(const Invocation& invocation, const BestFlags& flags) {
  label_example(invocation);
  const WinnerSource source = invocation.winner_source(flags.family, flags.kind.preferred());
  const std::vector<Winner> winners = stored_winners(source);
  fmt::print("{}",
             invocation.json ? best_json(winners, energies_of(winners, invocation)) : winners_text(winners));
  if (source.family.user) warn_of_outdated(*source.family.user, winners, print_note);
  if (winners.empty()) {
    fmt::print(stderr, "There are no winners yet. Try: gtune sweep {}{}\n",
               source.family.name.value_or(invocation.families.front()->name()), invocation.database_flag());
  }
  return Exit::kDone;
}

}  // namespace

Subcommand best_command() { return subcommand(run_best); }

}  // namespace gtune
