
#include "common/units.hpp"
#include "db/records/call_workload.hpp"
#include "db/winners_file.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"

namespace gtune {
namespace {

struct BestFlags : Syntax {
  BestFlags() : Syntax{"best", "Show the stored winners", DatabaseUse::kOwnOrExample} {}

  const FlagText& family = add_text({"family", "", "Show only this family's winners"});
  WinnerKindFlags kind{*this};
};

std::string best_json(const std::vector<Winner>& winners, const Invocation& invocation) {
  // A winners file holds no energies.
  const std::optional<Store> store = winners.empty() ? std::nullopt : open_if_database(invocation.database());
  Json best = Json::array();
  for (const auto& [device, trial] : winners)
    best.emplace_back(trial_json(device, trial))
        .update(energy_json(trial, store ? store->energy(trial.id) : std::nullopt));
  return text_of({{"best", best}});
}

std::string winners_text(const std::vector<Winner>& winners) {
  Table table{"lrlrrrl"};
  std::string title;
  for (const auto& [device, trial] : winners) {
    const Workload& workload = trial.workload;
    const std::string next = fmt::format("{} on {}", title_text(workload), device.name);
    if (next != title) {
      if (!title.empty()) table.add({""});
      table.add({title = next});
      table.add({"", "batch", "data in", "call", "per frame", "±", "configuration"});
    }
    const Timing& timing = trial.result.timing;
    table.add({is_of_family(workload) ? precision_label(workload) : "", std::to_string(workload.batch),
               data_in(trial), format_time(timing.median_us), format_time(frame_us(trial)),
               is_imported(workload) && timing.samples_us.size() == 1 ? "-" : uncertainty_text(timing),
               to_text(trial.config)});
  }
  return table.text();
}

Exit run_best(const Invocation& invocation, const BestFlags& flags) {
  label_example(invocation);
  const WinnerSource source = invocation.winner_source(flags.family, flags.kind.preferred());
  const std::vector<Winner> winners = stored_winners(source);
  fmt::print("{}", invocation.json ? best_json(winners, invocation) : winners_text(winners));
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
