#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/text.hpp"
#include "db/winners_file.hpp"
#include "tuner/results/named_family.hpp"

namespace gtune {
namespace {

std::optional<ComparedSide> side_numbered(const std::filesystem::path& database, std::int64_t number) {
  const Store store = Store::open_for_reading(database);
  const std::vector<StoredRun> runs = store.runs();
  const auto run = std::ranges::find(runs, RunId{number}, &StoredRun::id);
  if (run == runs.end()) return std::nullopt;
  return side_of_run(store, *run);
}

ComparedSide side_of_device(const std::string& word, const NamedFamily& named,
                            const std::filesystem::path& database) {
  std::vector<Winner> winners = read_winners(database, named.name);
  const std::string wanted = lower_case(word);
  std::set<std::string> all;
  std::set<std::string> by_name;
  std::set<std::string> by_part;
  for (const auto& [device, trial] : winners) {
    const std::string title = device_title(device);
    all.insert(title);
    if (wanted == lower_case(device.name) || wanted == name(device.kind)) by_name.insert(title);
    if (lower_case(title).find(wanted) != std::string::npos) by_part.insert(title);
  }
  const std::set<std::string>& found = by_name.empty() ? by_part : by_name;
  if (found.size() > 1)
    throw InputError{fmt::format("'{}' fits several devices: {}", word, fmt::join(found, ", "))};
  if (found.empty()) {
    throw InputError{fmt::format("'{}' is not a file, nor a run or a device with winners in {}{}{}", word,
                                 database.string(), all.empty() ? "" : "; its devices are ",
                                 fmt::join(all, ", "))};
  }
  std::erase_if(winners, [&](const Winner& winner) { return device_title(winner.device) != *found.begin(); });
  return {.title = *found.begin(), .winners = std::move(winners)};
}

/// A number that is no run may still be part of a GPU's name, such as 4090; a short one is not meant so.
ComparedSide side_named(const std::string& word, const NamedFamily& named,
                        const std::filesystem::path& database) {
  if (word.empty()) throw InputError{"a side is empty; name a run, a device or a file"};
  if (const auto number = as_number(word)) {
    if (std::optional<ComparedSide> side = side_numbered(database, *number)) return std::move(*side);
    if (word.size() < 4) throw InputError{fmt::format("there is no run {} in {}", word, database.string())};
  }
  std::error_code ignored;
  const bool is_file =
      std::filesystem::exists(word, ignored) && !std::filesystem::is_directory(word, ignored);
  if (!is_file && !word.ends_with(".json") && !word.ends_with(".db"))
    return side_of_device(word, named, database);
  return {.title = word, .winners = read_winners(word, named.name)};
}

ComparedSide read_side(const std::string& word, const NamedFamily& named,
                       const std::filesystem::path& database) {
  ComparedSide side = side_named(word, named, database);
  const std::optional<std::string>& family = named.name;
  if (side.steady) {
    if (family) throw InputError{fmt::format("--family does not apply to run {}, which is a profile", word)};
    return side;
  }
  std::erase_if(side.winners,
                [&](const Winner& winner) { return family && winner.trial.workload.family != *family; });
  // A name that has no winners may be a typing error.
  if (side.winners.empty() && family) static_cast<void>(named.get());
  if (side.winners.empty())
    throw InputError{
        fmt::format("{} has no winners{}", side.run ? "run " + word : word, family ? " for " + *family : "")};
  return side;
}

}  // namespace

ComparedSides read_sides(const std::array<std::string, 2>& names, const NamedFamily& family,
                         const std::filesystem::path& database) {
  ComparedSides sides{read_side(names[0], family, database), read_side(names[1], family, database)};
  if (sides[0].steady.has_value() != sides[1].steady.has_value()) {
    throw InputError{fmt::format("run {} is a profile, and can be compared only with another profile",
                                 names.at(sides[0].steady ? 0 : 1))};
  }
  return sides;
}

}  // namespace gtune
