#include "db/user_families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "db/rows.hpp"

namespace gtune {
namespace {

/// The versions of a user's code that have trials, each with the headers that it read.
std::set<std::string> select_versions(Connection& connection, const std::string& family) {
  std::set<std::string> versions;
  for (const auto& [device, trial] : select_family_trials(connection, family)) {
    const std::string prefix{key_prefix_of(trial)};
    if (!prefix.empty() && trial.result.status == Status::kOk)
      versions.insert(prefix + trial.verification.headers.hash);
  }
  return versions;
}

}  // namespace

std::string without_number(const std::string& family) { return family.substr(0, family.find('-')); }

std::string free_family_name(const std::string& name, const UserFiles& taken) {
  std::string family = name;
  for (int number = 2; taken.contains(family); ++number) family = fmt::format("{}-{}", name, number);
  return family;
}

void rename_family(Trial& trial, const std::string& family) {
  const auto rename_in = [&](Workload& workload, Config& config) {
    // A spec's only variant is named after its family.
    if (is_of_family(workload) && config["variant"] == Value{without_number(workload.family)})
      config["variant"] = without_number(family);
    workload.family = family;
  };
  rename_in(trial.workload, trial.config);
  for (SizeCheck& check : trial.verification.sizes) rename_in(check.workload, check.kernel);
}

UserFiles select_user_files(Connection& connection) {
  UserFiles files;
  for (Query rows = connection.query("SELECT family, file FROM spec_files"); rows.next_row();) {
    const auto family = rows.take<std::string>();
    files[family] = rows.take<std::string>();
  }
  return files;
}

std::map<std::string, std::string> match_user_families(Connection& source, Connection& target) {
  std::map<std::string, std::string> names;
  UserFiles unmatched = select_user_files(source);
  UserFiles taken = select_user_files(target);
  UserFiles candidates = taken;
  const auto match = [&](const auto& is_same_family) {
    for (const auto& own : UserFiles{unmatched}) {
      const auto held = std::ranges::find_if(candidates, [&](const auto& candidate) {
        return without_number(candidate.first) == without_number(own.first) && is_same_family(own, candidate);
      });
      if (held == candidates.end()) continue;
      names[own.first] = held->first;
      unmatched.erase(own.first);
      candidates.erase(held);
    }
  };
  match([](const auto& own, const auto& held) { return own.second == held.second; });
  // Each machine may keep the project in another folder.
  match([&](const auto& own, const auto& held) {
    const std::set<std::string> versions = select_versions(target, held.first);
    return std::ranges::any_of(select_versions(source, own.first),
                               [&](const std::string& version) { return versions.contains(version); });
  });
  for (const auto& [family, file] : unmatched) {
    names[family] = taken.contains(family) ? free_family_name(without_number(family), taken) : family;
    taken[names[family]] = file;
  }
  return names;
}

}  // namespace gtune
