#include "tuner/results/named_family.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/shell.hpp"
#include "db/user_families.hpp"
#include "db/winners_file.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/front_ends.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// The stored families that may be the user's, each with the file that it was swept from, if that is known.
using Candidates = UserFiles;
using WinnersOf = std::function<std::vector<Winner>(const std::string& family)>;

bool may_be_stored_as(const UserFile& file, const std::string& family) {
  return without_number(family) == file.name || (!file.former_name.empty() && family == file.former_name);
}

std::vector<Winner> only_of(const std::string& family, std::vector<Winner> winners) {
  std::erase_if(winners, [&](const Winner& winner) { return winner.trial.workload.family != family; });
  return winners;
}

bool has_same_code(const UserFamily& family, const std::vector<Winner>& winners) try {
  return std::ranges::any_of(
      winners, [&](const Winner& winner) { return family.standing_of(winner.trial) != Standing::kOutdated; });
} catch (const InputError&) {
  return false;
}

/// The family that was swept from this very file. Failing that, it is one whose winners are for the same
/// code, if its file has gone or it is only to be read. Otherwise it is a new name.
std::string choose(const UserFamily& family, Candidates candidates, Access access,
                   const WinnersOf& winners_of) {
  const UserFile& own = family.user_file();
  std::erase_if(candidates, [&](const auto& candidate) { return !may_be_stored_as(own, candidate.first); });
  for (const auto& [name, file] : candidates) {
    if (std::error_code missing; fs::equivalent(file, own.path, missing)) return name;
  }
  const auto is_gone = [](const fs::path& file) {
    std::error_code missing;
    return !fs::exists(file, missing);
  };
  for (const auto& [name, file] : candidates) {
    if ((access == Access::kReading || is_gone(file)) && has_same_code(family, winners_of(name))) return name;
  }
  // A file that is gone may only have moved, so another file must not take over its winners.
  for (const auto& [name, file] : candidates) {
    if (without_number(name) == own.name && is_gone(file) &&
        (access == Access::kReading || file.empty() || winners_of(name).empty()))
      return name;
  }
  return free_family_name(own.name, candidates);
}

std::string name_in_file(const UserFamily& family, const fs::path& file, const std::vector<Winner>& all,
                         Access access) {
  Candidates candidates;
  for (const auto& [device, trial] : all) {
    fs::path& user_file = candidates[trial.workload.family];
    if (!trial.verification.user_file.empty()) user_file = file.parent_path() / trial.verification.user_file;
  }
  return choose(family, candidates, access, [&](const std::string& name) { return only_of(name, all); });
}

std::string stored_name(const UserFamily& family, const Store& store, Access access) {
  return choose(family, store.user_files(), access,
                [&](const std::string& name) { return store.winners(name); });
}

}  // namespace

const Family& NamedFamily::get() const {
  if (!why_unreadable.empty()) throw InputError{why_unreadable};
  return find_family(known, name.value());
}

std::string NamedFamily::argument() const {
  return user ? shell_quoted(user->user_file().path) : name.value();
}

NamedFamily NamedFamily::for_another_gpu() const {
  NamedFamily copy = *this;
  if (user) {
    copy.user = user->copy();
    copy.known.back() = copy.user.get();
  }
  return copy;
}

NamedFamily open_family(const Families& built_in, const std::optional<std::string>& name,
                        const fs::path& database, Access access) {
  NamedFamily family{name, built_in};
  if (!name || std::ranges::count(built_in, *name, &Family::name) > 0) return family;
  const bool is_file = is_user_file(*name);
  if (!is_file && !is_identifier(name->substr(0, name->find('-')))) return family;
  std::error_code missing;
  const std::optional<Store> store =
      fs::exists(database, missing) ? open_if_database(database) : std::nullopt;
  if (is_file) {
    family.user = open_user_file(*name);
    if (store) family.user->store_as(stored_name(*family.user, *store, access));
  } else {
    const fs::path file = store ? store->user_files()[*name] : fs::path{};
    if (file.empty()) {
      const std::vector<Winner> winners =
          store && name->ends_with("_program") ? store->winners(*name) : std::vector<Winner>{};
      if (!winners.empty() && is_whole_program(winners.front().trial.workload))
        family.why_unreadable =
            "`gtune tune` writes a patch and no header or library; export the results of " + *name +
            " as json, csv or t4";
      return family;
    }
    try {
      std::unique_ptr<UserFamily> user = open_user_file(file);
      if (!may_be_stored_as(user->user_file(), *name))
        refuse(file.string(), fmt::format("it is no longer the {} of {}", user->user_file().kind, *name));
      user->store_as(*name);
      family.user = std::move(user);
    } catch (const InputError& error) {
      family.why_unreadable = fmt::format("{} needs its {} file, so name that: {}", *name,
                                          file.extension() == ".m" ? "MATLAB" : "spec", error.what());
      return family;
    }
  }
  family.known.push_back(family.user.get());
  family.name = family.user->name();
  return family;
}

std::optional<std::string> claim_name(const UserFamily& family, Store& store) {
  const UserFile& own = family.user_file();
  UserFiles files = store.user_files();
  // A copy of a file shares the results of the original, which keeps the name.
  if (std::error_code missing; fs::exists(files[family.name()], missing)) return std::nullopt;
  store.save_user_file(family.name(), fs::absolute(own.path));
  if (family.name() == own.name || !files.contains(own.name)) return std::nullopt;
  return fmt::format("{} is named {} too, so the results of this {} are stored as {}.",
                     files.at(own.name).string(), own.name, own.kind, family.name());
}

std::vector<Winner> read_winners_of(const NamedFamily& family, const fs::path& file, WinnerKind preferred) {
  if (!family.user) return read_winners(file, family.name, preferred);
  std::vector<Winner> winners;
  if (const std::optional<Store> store = open_if_database(file)) {
    winners = store->winners(stored_name(*family.user, *store, Access::kReading), preferred);
  } else {
    const std::vector<Winner> all = read_winners(file, std::nullopt);
    winners = only_of(name_in_file(*family.user, file, all, Access::kReading), all);
  }
  for (Winner& winner : winners) rename_family(winner.trial, family.user->name());
  return winners;
}

std::vector<DeviceTrial> read_failures_of(const NamedFamily& family, const Store& store) {
  if (!family.user) return store.failures(family.name);
  std::vector<DeviceTrial> failures = store.failures(stored_name(*family.user, store, Access::kReading));
  for (DeviceTrial& failure : failures) rename_family(failure.trial, family.user->name());
  return failures;
}

void name_for_file(std::vector<DeviceTrial>& trials, const UserFamily& family, const fs::path& file,
                   const std::vector<Winner>& present) {
  const std::string name = name_in_file(family, file, present, Access::kWriting);
  for (DeviceTrial& stored : trials) {
    rename_family(stored.trial, name);
    stored.trial.verification.user_file =
        fs::proximate(family.user_file().path, fs::absolute(file).parent_path());
  }
}

}  // namespace gtune
