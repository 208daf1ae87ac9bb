#include "tuner/results/stored_winners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/files.hpp"
#include "common/phrases.hpp"
#include "common/text.hpp"
#include "db/refutation.hpp"
#include "db/winner_order.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "tuner/sweep/size_rule.hpp"
#include "tuner/sweep/winner_choice.hpp"

namespace gtune {
namespace {

std::vector<DeviceTrial> failures_in(const std::filesystem::path& file, const WinnerSource& source) {
  const std::optional<Store> store = open_if_database(file);
  return store ? read_failures_of(source.family, *store) : std::vector<DeviceTrial>{};
}

/// Results can be read where their source is not, and without knowing their family.
bool is_known_outdated(const WinnerSource& source, const DeviceTrial& stored) try {
  return source.family.name && is_outdated(source.family.get(), stored.trial);
} catch (const InputError&) {
  return false;
}

/// A failure of other code says nothing against a winner for the present code.
void erase_refuted_by(const std::vector<DeviceTrial>& failures, std::vector<Winner>& winners,
                      const WinnerSource& source) {
  std::erase_if(winners, [&](const Winner& winner) {
    return std::ranges::any_of(failures, [&](const DeviceTrial& failure) {
      return refutes(failure, winner) &&
             (is_known_outdated(source, winner) || !is_known_outdated(source, failure));
    });
  });
}

/// Keeps one winner for each GPU and workload. It prefers a current one, and then one with this cache state.
std::vector<Winner> best_in_each_place(std::vector<Winner> winners, Cache cache, const WinnerSource& source) {
  std::ranges::stable_partition(winners, [&](const Winner& winner) { return winner.trial.cache == cache; });
  std::ranges::stable_partition(winners,
                                [&](const Winner& winner) { return !is_known_outdated(source, winner); });
  return first_in_each_place(std::move(winners));
}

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
    return !is_of_family(winner.trial.workload) || !is_on_gpu(winner.trial);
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

/// A call without a current winner is exported with its default schedule.
TuningResults results_of_function(const WinnerSource& source, bool keep_outdated,
                                  const std::string& sweep_command, const Notify& notify) {
  const FunctionFamily& family = *source.family.function();
  std::vector<Winner> winners = stored_winners(source);
  std::erase_if(winners, [&](const Winner& winner) {
    return std::ranges::none_of(
        family.calls(), [&](const Workload& call) { return family.carries_over(winner.trial, call); });
  });
  const std::size_t left_out = std::erase_if(winners, [&](const Winner& winner) {
    return !is_runnable(family, winner) || (!keep_outdated && is_outdated(family, winner.trial));
  });
  if (left_out > 0) {
    notify(
        fmt::format("Left out {} from before the code of {} changed. Sweep again, or give --keep-outdated.",
                    counted(left_out, "winner"), family.user_file().path.string()));
  }
  warn_of_outdated(family, winners, notify);
  for (const Workload& call : family.calls()) {
    const auto is_its_own = [&](const Winner& winner) {
      return is_on_gpu(winner.trial) && family.carries_over(winner.trial, call);
    };
    if (std::ranges::none_of(winners, is_its_own))
      notify(fmt::format("A call has no GPU winner, so it runs the default schedule. `{}{}` tunes it.",
                         sweep_command, family.flags_of(call)));
  }
  return {std::move(winners)};
}

/// Each call has its own code, so only a winner of that code is known to be right.
std::optional<Winner> function_winner(const WinnerSource& source, const Workload& workload,
                                      const DeviceInfo& device, const Notify& notify) {
  const FunctionFamily& family = *source.family.function();
  std::vector<Winner> winners = stored_winners(source);
  std::erase_if(winners, [&](const Winner& winner) {
    return winner.device.kind != device.kind || !family.carries_over(winner.trial, workload);
  });
  warn_of_outdated(family, winners, notify);
  std::erase_if(winners, [&](const Winner& winner) {
    return is_outdated(family, winner.trial) ||
           (device.kind == DeviceKind::kGpu && !family.can_launch(workload, winner.trial.config));
  });
  const Winner* nearest = nearest_winner(family, winners, workload, device);
  return nearest != nullptr ? std::optional{*nearest} : std::nullopt;
}

struct StoredCalls {
  std::vector<Workload> accepted;  ///< With the number of outputs that the request has, if it has one.
  std::set<std::string> refusals;  ///< Why the function, as it is now, refuses other calls.
};

StoredCalls stored_calls(const WinnerSource& source, const CallRequest& request) {
  StoredCalls stored;
  for (const Winner& winner : stored_winners(source)) {
    try {
      const int outputs = source.family.function()->output_count(winner.trial.workload);
      if (!request.output_count || outputs == *request.output_count)
        stored.accepted.push_back(winner.trial.workload);
    } catch (const InputError& error) {
      stored.refusals.emplace(first_line_of(error.what()));
    }
  }
  return stored;
}

/// Without arguments this is the last resort, since the function may take none.
Workload requested_call(FunctionFamily& family, const CallRequest& request, const StoredCalls& stored) try {
  family.select(request);
  return family.calls().back();
} catch (const InputError& error) {
  if (!request.arguments.empty()) throw;
  const std::string file = family.user_file().path.string();
  if (!stored.refusals.empty())
    throw InputError{
        fmt::format("{} no longer accepts a call that was swept: {}", file, *stored.refusals.begin())};
  throw InputError{
      fmt::format("no call of {}{} has been swept, so give its arguments with --arg, or sweep it first: {}",
                  file, request.output_count ? fmt::format(" with --nargout {}", *request.output_count) : "",
                  first_line_of(error.what()))};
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

std::vector<DeviceTrial> stored_failures(const WinnerSource& source) {
  std::vector<DeviceTrial> failures;
  for (const std::filesystem::path& file : source.files)
    std::ranges::move(failures_in(file, source), std::back_inserter(failures));
  return failures;
}

std::vector<Winner> stored_winners(const WinnerSource& source) {
  const std::vector<std::filesystem::path>& files = source.files;
  std::vector<Winner> winners;
  for (const std::filesystem::path& file : files) {
    std::vector<Winner> own = read_winners_of(source.family, file, source.preferred);
    for (const std::filesystem::path& other : files) {
      if (other != file) erase_refuted_by(failures_in(other, source), own, source);
    }
    std::ranges::move(own, std::back_inserter(winners));
  }
  if (files.size() > 1) winners = best_in_each_place(std::move(winners), source.preferred.cache, source);
  // Results can be read without knowing their family, but a name that has none may be a typing error.
  if (winners.empty() && source.family.name) static_cast<void>(source.family.get());

  const std::vector<DeviceTrial> failures = stored_failures(source);
  for (Winner& winner : winners) {
    note_failed_sizes(winner.trial, kernel_part(winner.trial.config), failures);
    if (source.family.user) note_failed_sizes(winner.trial, source.family.user->defaults(), failures);
  }
  return winners;
}

WinnersUpdate updated_winners(std::vector<Winner> winners, const std::filesystem::path& file,
                              const WinnerSource& source) {
  std::vector<Winner> present =
      holds_content(file) ? read_winners(file, std::nullopt) : std::vector<Winner>{};
  std::vector<DeviceTrial> failures = stored_failures(source);
  if (source.family.user) {
    name_for_file(winners, *source.family.user, file, present);
    name_for_file(failures, *source.family.user, file, present);
  }
  erase_refuted_by(failures, present, source);
  const auto is_held_off = [&](const Winner& winner) {
    const auto rival = std::ranges::find_if(present, [&](const Winner& other) {
      return !comes_before(winner, other) && !comes_before(other, winner);
    });
    if (rival == present.end() || is_known_outdated(source, *rival)) return false;
    const Trial& own = winner.trial;
    const Trial& held = rival->trial;
    if (is_known_outdated(source, winner)) return true;
    if (own.cache != held.cache) return own.cache == Cache::kCold;
    return own.may_not_be_fastest && key_prefix_of(own) == key_prefix_of(held) && own.config != held.config &&
           median_of(held) < median_of(own);
  };
  WinnersUpdate update{.held_off = std::erase_if(winners, is_held_off)};
  update.written = winners.size();
  std::ranges::move(present, std::back_inserter(winners));
  update.all = first_in_each_place(std::move(winners));
  return update;
}

void warn_of_outdated(const Family& family, const std::vector<Winner>& winners, const Notify& notify) try {
  const auto outdated =
      std::ranges::count_if(winners, [&](const Winner& winner) { return is_outdated(family, winner.trial); });
  if (outdated == 0) return;
  const UserFile& file = user_file_of(family);
  notify(fmt::format("{} has changed since {} of these winners were verified; sweep their workloads again.",
                     file.source.empty() ? "gtune's code for " + family.name()
                     : as_function_family(family) != nullptr
                         ? "The code of " + file.source.string()
                         : file.source.string() + ", a header or the " + file.kind,
                     outdated));
} catch (const InputError&) {
  // Results can be read on a machine that lacks their source.
  return;
}

TuningResults results_to_export(const WinnerSource& source, bool keep_outdated,
                                const std::string& sweep_command, const Notify& notify) {
  if (source.family.function() != nullptr)
    return results_of_function(source, keep_outdated, sweep_command, notify);
  return source.family.user ? results_of_user_family(source, keep_outdated, notify)
                            : results_of_built_in(source, sweep_command, notify);
}

void select_calls(const WinnerSource& source, const CallRequest& request, const Notify& notify) {
  FunctionFamily& family = *source.family.function();
  const StoredCalls stored = request.arguments.empty() ? stored_calls(source, request) : StoredCalls{};
  family.select_stored(
      stored.accepted.empty() ? std::vector{requested_call(family, request, stored)} : stored.accepted,
      request);
  for (const std::string& refusal : stored.refusals) {
    notify(fmt::format("Left out a swept call that {} no longer accepts: {}",
                       family.user_file().path.string(), refusal));
  }
}

std::optional<Winner> winner_to_apply(const WinnerSource& source, const Workload& workload,
                                      const DeviceInfo& gpu, const Notify& notify) {
  if (source.family.function() != nullptr) return function_winner(source, workload, gpu, notify);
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
