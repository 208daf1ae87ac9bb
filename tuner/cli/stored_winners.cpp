#include "tuner/cli/stored_winners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "db/records/errors.hpp"
#include "db/winner_order.hpp"
#include "db/winners_file.hpp"
#include "tuner/spec/spec_family.hpp"

namespace gtune {

bool nothing_stored_yet(const Invocation& invocation) {
  return !invocation.flags.db && !std::filesystem::exists(invocation.database());
}

std::vector<Winner> stored_winners(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  std::vector<Winner> winners;
  if (!nothing_stored_yet(invocation)) winners = read_winners(invocation.database(), flags.family);
  if (!flags.earlier_dbs.empty()) {
    std::set<Winner, decltype(&comes_before)> all{winners.begin(), winners.end(), comes_before};
    for (auto file = flags.earlier_dbs.rbegin(); file != flags.earlier_dbs.rend(); ++file) {
      for (Winner& winner : read_winners(*file, flags.family)) all.insert(std::move(winner));
    }
    winners.assign(all.begin(), all.end());
  }
  // Results can be read without knowing their family, but a name that has none may be a typing error.
  if (winners.empty() && flags.family) static_cast<void>(invocation.family());
  return winners;
}

/// A key without a prefix is a CPU's, or from before built-in families had one.
bool is_of_other_source(const Family& family, const Winner& winner) {
  const std::string& key = winner.trial.key;
  return !is_imported(winner.trial.workload) && key.find(':') != std::string::npos &&
         !key.starts_with(family.key_prefix());
}

/// Results can be read where their source is not.
void warn_of_changed_source(const Family& family, const std::vector<Winner>& winners) try {
  const auto outdated = std::ranges::count_if(
      winners, [&](const Winner& winner) { return is_of_other_source(family, winner); });
  if (outdated == 0) return;
  const spec::SpecFamily* spec = spec::as_spec(family);
  fmt::print(stderr, "{} has changed since {} of these winners were verified; sweep their workloads again.\n",
             spec != nullptr ? spec->spec().program.source.string() : "gtune's code for " + family.name(),
             outdated);
} catch (const InputError&) {
  return;
}

}  // namespace gtune
