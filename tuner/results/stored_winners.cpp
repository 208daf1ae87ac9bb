#include "tuner/results/stored_winners.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/files.hpp"
#include "db/refutation.hpp"
#include "db/winner_order.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/trial/config_parts.hpp"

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
                                         : file.source.string() + ", a header or the " + file.kind,
                     outdated));
} catch (const InputError&) {
  // Results can be read on a machine that lacks their source.
  return;
}

}  // namespace gtune
