#include "tuner/results/fit_winners.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/phrases.hpp"
#include "db/refutation.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "tuner/sweep/size_rule.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

/// In every precision, whether it has a winner or not.
std::vector<SizeCheck> failures_of_defaults(const UserFamily& family,
                                            const std::vector<DeviceTrial>& failures) {
  std::vector<SizeCheck> checks;
  for (const auto& [device, failure] : failures) {
    if (is_on_gpu(failure) && shares_the_fault(family.defaults(), failure) &&
        family.standing_of(failure) == Standing::kCurrent)
      checks.push_back({family.defaults(), failure.workload, false});
  }
  return checks;
}

/// Only winners with their data on the GPU have been checked at other sizes.
std::vector<Winner> size_checked_winners(const WinnerSource& source) {
  std::vector<Winner> winners = stored_winners(source);
  std::erase_if(winners, [](const Winner& winner) {
    return is_imported(winner.trial.workload) || !is_on_gpu(winner.trial);
  });
  return winners;
}

void warn_of_unknown_standing(const UserFamily& family, const std::vector<Winner>& winners,
                              const Notify& notify) {
  const auto old = std::ranges::count_if(
      winners, [&](const Winner& winner) { return family.standing_of(winner.trial) == Standing::kUnknown; });
  if (old == 0) return;
  notify(fmt::format(
      "An earlier gtune stored {}, with fewer checks and no record of the launch or the flags; sweep again.",
      counted(old, "winner")));
}

TuningResults results_of_user_family(const WinnerSource& source, bool keep_outdated, const Notify& notify) {
  UserFamily& family = *source.family.user;
  std::vector<Winner> winners = size_checked_winners(source);
  if (!winners.empty()) family.use_gpu(winners.front().device);

  const UserFile& file = family.user_file();
  const std::size_t left_out = std::erase_if(winners, [&](const Winner& winner) {
    return !is_runnable(family, winner) || (!keep_outdated && is_outdated(family, winner.trial));
  });
  if (left_out > 0) {
    notify(fmt::format(
        "Left out {} from before {}, a header or the {} changed. Sweep again, or give --keep-outdated.",
        counted(left_out, "winner"), file.source.string(), file.kind));
  }
  if (winners.empty()) {
    notify(fmt::format("No winner is verified for {} as it is now, so the export has the {}'s defaults.",
                       file.source.string(), file.kind));
  }
  warn_of_outdated(family, winners, notify);
  warn_of_unknown_standing(family, winners, notify);
  return {std::move(winners), failures_of_defaults(family, stored_failures(source))};
}

/// A Plan runs a winner at any size, so one that has failed anywhere is left out.
TuningResults results_of_built_in(const WinnerSource& source, const std::string& sweep_command,
                                  const Notify& notify) {
  std::vector<Winner> winners = stored_winners(source);
  if (std::ranges::any_of(winners, [](const Winner& winner) { return is_imported(winner.trial.workload); }))
    throw InputError{"imported results have no kernel to make a header for; export them as json, csv or t4"};
  const Family& family = source.family.get();
  const auto unfit = std::erase_if(winners, [&](const Winner& winner) {
    return !is_runnable(family, winner) ||
           !std::ranges::all_of(winner.trial.verification.sizes, &SizeCheck::passed);
  });
  if (unfit > 0) {
    notify(
        fmt::format("Left out {} that this gtune cannot run, or has seen fail; sweep those workloads again.",
                    counted(unfit, "winner")));
  }
  warn_of_outdated(family, winners, notify);
  const auto on_gpu = [](const Winner& winner) { return winner.device.kind == DeviceKind::kGpu; };
  if (winners.empty()) {
    notify(
        fmt::format("No winner is stored for {}, so the export has the default configuration. `{}` tunes it.",
                    family.name(), sweep_command));
  } else if (std::ranges::none_of(winners, on_gpu)) {
    notify("Only the CPU has been tuned, so the Plan runs the default kernel on any GPU.");
  }
  return {std::move(winners)};
}

}  // namespace

TuningResults results_to_export(const WinnerSource& source, bool keep_outdated,
                                const std::string& sweep_command, const Notify& notify) {
  return source.family.user ? results_of_user_family(source, keep_outdated, notify)
                            : results_of_built_in(source, sweep_command, notify);
}

std::optional<Winner> winner_to_apply(const WinnerSource& source, const Workload& workload,
                                      const DeviceInfo& gpu, const Notify& notify) {
  const UserFamily& family = *source.family.user;
  family.require_known_to_kernel(workload);
  std::vector<Winner> winners = size_checked_winners(source);
  warn_of_outdated(family, winners, notify);
  std::erase_if(winners, [&](const Winner& winner) { return is_outdated(family, winner.trial); });
  std::vector<SizeCheck> checks = failures_of_defaults(family, stored_failures(source));
  for (const Winner& winner : winners)
    std::ranges::copy(winner.trial.verification.sizes, std::back_inserter(checks));
  const auto rule_of = [&](const Config& config) {
    return size_rule_of(family, checks, kernel_part(config), workload.precision);
  };

  std::erase_if(winners, [&](const Winner& winner) {
    const Trial& trial = winner.trial;
    return !is_runnable(family, winner) || !family.can_launch(workload, trial.config) ||
           !family.carries_over(trial, workload) || !rule_of(trial.config).admits(workload);
  });
  if (const Winner* nearest = nearest_winner(family, winners, workload, gpu)) {
    warn_of_unknown_standing(family, {*nearest}, notify);
    return *nearest;
  }
  if (const SizeRule rule = rule_of(family.defaults()); !rule.admits(workload)) {
    throw InputError{
        fmt::format("no winner is known to be right at {}, and the default configuration failed at {}; sweep "
                    "this size first",
                    shape_text(workload), shape_text(rule.failures().front()))};
  }
  return std::nullopt;
}

}  // namespace gtune
