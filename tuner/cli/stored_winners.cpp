#include "tuner/cli/stored_winners.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "db/refutation.hpp"
#include "db/winner_order.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/spec_names.hpp"

namespace gtune {
namespace {

/// The last --db first.
std::vector<std::filesystem::path> result_files(const Invocation& invocation) {
  std::vector<std::filesystem::path> files{invocation.flags.earlier_dbs.rbegin(),
                                           invocation.flags.earlier_dbs.rend()};
  if (!nothing_stored_yet(invocation)) files.insert(files.begin(), invocation.database());
  return files;
}

std::vector<DeviceTrial> failures_in(const std::filesystem::path& file, const Invocation& invocation) {
  const std::optional<Store> store = open_if_database(file);
  if (!store) return {};
  return invocation.spec ? read_spec_failures(*invocation.spec, *store)
                         : store->failures(invocation.flags.family);
}

/// Results can be read where their source is not, and without knowing their family.
bool is_known_outdated(const Invocation& invocation, const DeviceTrial& stored) try {
  return invocation.flags.family && is_outdated(invocation.family(), stored);
} catch (const InputError&) {
  return false;
}

/// A failure of other code says nothing against a winner for the present code.
void erase_refuted_by(const std::vector<DeviceTrial>& failures, std::vector<Winner>& winners,
                      const Invocation& invocation) {
  std::erase_if(winners, [&](const Winner& winner) {
    return std::ranges::any_of(failures, [&](const DeviceTrial& failure) {
      return refutes(failure, winner) &&
             (is_known_outdated(invocation, winner) || !is_known_outdated(invocation, failure));
    });
  });
}

/// The first for each place among those that are not outdated, and then among those with this cache.
std::vector<Winner> best_in_each_place(std::vector<Winner> winners, Cache cache,
                                       const Invocation& invocation) {
  std::ranges::stable_partition(winners, [&](const Winner& winner) { return winner.trial.cache == cache; });
  std::ranges::stable_partition(winners,
                                [&](const Winner& winner) { return !is_known_outdated(invocation, winner); });
  return first_in_each_place(std::move(winners));
}

}  // namespace

bool nothing_stored_yet(const Invocation& invocation) {
  return !invocation.flags.db && !std::filesystem::exists(invocation.database());
}

WinnerKind preferred_kind(const Flags& flags) {
  return {flags.cache ? parse_name<Cache>("--cache", *flags.cache) : Cache::kWarm,
          flags.objective && parse_name<Objective>("--objective", *flags.objective) == Objective::kEnergy};
}

std::vector<Winner> winners_in(const std::filesystem::path& file, const Invocation& invocation) {
  const WinnerKind kind = preferred_kind(invocation.flags);
  return invocation.spec ? read_spec_winners(*invocation.spec, file, kind)
                         : read_winners(file, invocation.flags.family, kind);
}

std::vector<DeviceTrial> stored_failures(const Invocation& invocation) {
  std::vector<DeviceTrial> failures;
  for (const std::filesystem::path& file : result_files(invocation))
    std::ranges::move(failures_in(file, invocation), std::back_inserter(failures));
  return failures;
}

bool has_winners_of_its_name(const Invocation& invocation) {
  return std::ranges::any_of(result_files(invocation), [&](const std::filesystem::path& file) {
    return std::ranges::any_of(read_winners(file, std::nullopt), [&](const Winner& winner) {
      return may_be_stored_as(invocation.spec->spec(), winner.trial.workload.family);
    });
  });
}

std::vector<Winner> stored_winners(const Invocation& invocation) {
  const std::vector<std::filesystem::path> files = result_files(invocation);
  std::vector<Winner> winners;
  for (const std::filesystem::path& file : files) {
    std::vector<Winner> own = winners_in(file, invocation);
    for (const std::filesystem::path& other : files) {
      if (other != file) erase_refuted_by(failures_in(other, invocation), own, invocation);
    }
    std::ranges::move(own, std::back_inserter(winners));
  }
  if (files.size() > 1)
    winners = best_in_each_place(std::move(winners), preferred_kind(invocation.flags).cache, invocation);
  // Results can be read without knowing their family, but a name that has none may be a typing error.
  if (winners.empty() && invocation.flags.family) static_cast<void>(invocation.family());

  const std::vector<DeviceTrial> failures = stored_failures(invocation);
  for (Winner& winner : winners) {
    note_failed_sizes(winner.trial, kernel_part(winner.trial.config), failures);
    if (invocation.spec) note_failed_sizes(winner.trial, invocation.spec->defaults(), failures);
  }
  return winners;
}

WinnersUpdate updated_winners(std::vector<Winner> winners, const std::filesystem::path& file,
                              const Invocation& invocation) {
  std::vector<Winner> present =
      holds_content(file) ? read_winners(file, std::nullopt) : std::vector<Winner>{};
  std::vector<DeviceTrial> failures = stored_failures(invocation);
  if (invocation.spec) {
    name_for_file(winners, *invocation.spec, file, present);
    name_for_file(failures, *invocation.spec, file, present);
  }
  erase_refuted_by(failures, present, invocation);
  const auto is_held_off = [&](const Winner& winner) {
    const auto rival = std::ranges::find_if(present, [&](const Winner& other) {
      return !comes_before(winner, other) && !comes_before(other, winner);
    });
    if (rival == present.end() || is_known_outdated(invocation, *rival)) return false;
    const Trial& own = winner.trial;
    const Trial& held = rival->trial;
    if (is_known_outdated(invocation, winner)) return true;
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

/// A built-in family's key without a prefix is a CPU's, or from before keys had one.
bool is_outdated(const Family& family, const Winner& winner) {
  if (is_imported(winner.trial.workload)) return false;
  if (const UserFamily* spec = as_user_family(family))
    return spec->standing_of(winner.trial) == Standing::kOutdated;
  const std::string_view prefix = key_prefix_of(winner.trial);
  return !prefix.empty() && prefix != family.key_prefix();
}

/// Results can be read where their source is not.
void warn_of_outdated(const Family& family, const std::vector<Winner>& winners) try {
  const auto outdated =
      std::ranges::count_if(winners, [&](const Winner& winner) { return is_outdated(family, winner); });
  if (outdated == 0) return;
  const UserFamily* spec = as_user_family(family);
  fmt::print(stderr, "{} has changed since {} of these winners were verified; sweep their workloads again.\n",
             spec != nullptr ? spec->user_file().source.string() + ", a header or the spec"
                             : "gtune's code for " + family.name(),
             outdated);
} catch (const InputError&) {
  return;
}

}  // namespace gtune
