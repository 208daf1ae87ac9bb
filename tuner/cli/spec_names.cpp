#include "tuner/cli/spec_names.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "db/spec_families.hpp"
#include "db/winners_file.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// The stored families that may be the spec's, each with the file that it was swept from, if that is known.
using Candidates = SpecFiles;
using WinnersOf = std::function<std::vector<Winner>(const std::string& family)>;

std::vector<Winner> only_of(const std::string& family, std::vector<Winner> winners) {
  std::erase_if(winners, [&](const Winner& winner) { return winner.trial.workload.family != family; });
  return winners;
}

bool has_same_code(const spec::SpecFamily& family, const std::vector<Winner>& winners) try {
  return std::ranges::any_of(
      winners, [&](const Winner& winner) { return family.standing_of(winner.trial) != Standing::kOutdated; });
} catch (const InputError&) {
  return false;
}

std::string choose(const spec::SpecFamily& family, Candidates candidates, Access access,
                   const WinnersOf& winners_of) {
  const spec::Spec& spec = family.spec();
  std::erase_if(candidates, [&](const auto& candidate) { return !may_be_stored_as(spec, candidate.first); });
  for (const auto& [name, file] : candidates) {
    if (std::error_code missing; fs::equivalent(file, spec.file, missing)) return name;
  }
  const auto is_gone = [](const fs::path& file) {
    std::error_code missing;
    return !fs::exists(file, missing);
  };
  for (const auto& [name, file] : candidates) {
    if ((access == Access::kReading || is_gone(file)) && has_same_code(family, winners_of(name))) return name;
  }
  // A file that is gone may only have moved, so its winners are not there for the taking.
  for (const auto& [name, file] : candidates) {
    if (without_number(name) == spec.name && is_gone(file) &&
        (access == Access::kReading || file.empty() || winners_of(name).empty()))
      return name;
  }
  return free_family_name(spec.name, candidates);
}

std::string name_in_file(const spec::SpecFamily& family, const fs::path& file, const std::vector<Winner>& all,
                         Access access) {
  Candidates candidates;
  for (const auto& [device, trial] : all) {
    fs::path& spec_file = candidates[trial.workload.family];
    if (!trial.verification.spec_file.empty()) spec_file = file.parent_path() / trial.verification.spec_file;
  }
  return choose(family, candidates, access, [&](const std::string& name) { return only_of(name, all); });
}

}  // namespace

bool may_be_stored_as(const spec::Spec& spec, const std::string& family) {
  if (without_number(family) == spec.name) return true;
  // Results from before version 0.6 have a '_' for each byte of a file's name that is not ASCII.
  std::string stem = spec.file.stem();
  const bool is_named_after_file = spec::family_name_from(stem) == spec.name;
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return letter > 0x7f; }, '_');
  return is_named_after_file && spec::family_name_from(stem) == family;
}

std::string stored_name(const spec::SpecFamily& family, const Store& store, Access access) {
  return choose(family, store.spec_files(), access,
                [&](const std::string& name) { return store.winners(name); });
}

std::vector<Winner> read_spec_winners(const spec::SpecFamily& family, const fs::path& file,
                                      WinnerKind preferred) {
  std::vector<Winner> winners;
  if (const std::optional<Store> store = open_if_database(file)) {
    winners = store->winners(stored_name(family, *store, Access::kReading), preferred);
  } else {
    const std::vector<Winner> all = read_winners(file, std::nullopt);
    winners = only_of(name_in_file(family, file, all, Access::kReading), all);
  }
  for (Winner& winner : winners) rename_family(winner.trial, family.name());
  return winners;
}

std::vector<DeviceTrial> read_spec_failures(const spec::SpecFamily& family, const Store& store) {
  std::vector<DeviceTrial> failures = store.failures(stored_name(family, store, Access::kReading));
  for (DeviceTrial& failure : failures) rename_family(failure.trial, family.name());
  return failures;
}

void name_for_file(std::vector<DeviceTrial>& trials, const spec::SpecFamily& family, const fs::path& file,
                   const std::vector<Winner>& present) {
  const std::string name = name_in_file(family, file, present, Access::kWriting);
  for (DeviceTrial& stored : trials) {
    rename_family(stored.trial, name);
    stored.trial.verification.spec_file = fs::proximate(family.spec().file, fs::absolute(file).parent_path());
  }
}

}  // namespace gtune
