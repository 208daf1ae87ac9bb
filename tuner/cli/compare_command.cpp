#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "db/store.hpp"
#include "db/winner_order.hpp"
#include "db/winners_file.hpp"
#include "profiler/analysis/program/phases.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/compare_output.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/sweep/sweep.hpp"

namespace gtune {
namespace {

/// An unfinished run may have chosen no winners yet, so its fastest trials stand in for them.
std::vector<Winner> winners_of_run(const Store& store, const StoredRun& run) {
  std::vector<RunTrial> trials = store.run_trials(run.id);
  const auto won = [](const RunTrial& used) { return std::ranges::count(used.roles, Role::kWinner) > 0; };
  std::erase_if(trials, [&](const RunTrial& used) {
    return used.device.kind != run.run.device.kind || used.trial.result.status != Status::kOk ||
           (run.finished && !won(used));
  });
  std::ranges::sort(trials, {}, [&](const RunTrial& used) {
    return std::pair{!won(used), used.trial.result.timing.median_us};
  });
  std::set<Winner, decltype(&comes_before)> first_in_each_place{comes_before};
  for (const RunTrial& used : trials) first_in_each_place.insert({used.device, used.trial});
  return {first_in_each_place.begin(), first_in_each_place.end()};
}

/// Undoes shell_quoted.
std::vector<std::string> words_of_command(const std::string& command) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    if (command[at] == '\'') {
      quoted = !quoted;
    } else if (command[at] == ' ' && !quoted) {
      words.emplace_back();
    } else {
      words.back() += command[at] == '\\' && !quoted ? command[++at] : command[at];
    }
  }
  return words;
}

std::string data_flags_of(const std::string& command) {
  const std::vector<std::string> words = words_of_command(command);
  const auto value_of = [&](const std::string& flag) -> std::optional<std::string> {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] == flag && i + 1 < words.size()) return words[i + 1];
      if (words[i].starts_with(flag + "=")) return words[i].substr(flag.size() + 1);
    }
    return std::nullopt;
  };
  const std::optional<std::string> input = value_of("--input");
  return fmt::format("{} and --seed {}", input ? "--input " + *input : "no --input",
                     value_of("--seed").value_or(std::to_string(SweepOptions{}.seed)));
}

void note_other_data(ComparedSides& sides, WinnerComparison& comparison) {
  if (!sides[0].data || !sides[1].data || sides[0].data == sides[1].data) return;
  for (ComparedSide& side : sides) side.notes.push_back(fmt::format("It had {}.", side.data.value_or("")));
  for (WinnerRow& row : comparison.rows) {
    std::vector<Caveat>& caveats = row.difference.caveats;
    if (std::ranges::count(caveats, Caveat::kSameTrial) == 0) caveats.push_back(Caveat::kDataDiffers);
  }
}

ComparedSide side_of_profile(const Store& store, RunId run) {
  const Profile profile = store.profile(run).value();
  const ProgramTrace& trace = profile.trace;
  ComparedSide side{
      .title = fmt::format("run {}, a profile of {}", static_cast<std::int64_t>(run), profile.program),
      .run = run,
      .steady = store.steady_split(run),
      .events = event_groups(trace, phases_of(LinkedTrace{trace}).steady)};
  if (!trace.cards.empty()) side.title += " on " + trace.cards.front().device.name;
  if (trace.lost_records > 0 || !std::ranges::all_of(trace.processes, &TracedProcess::finished))
    side.notes.emplace_back("Its trace is partial, so its totals may be too low.");
  const auto was_throttled = [](const TracedCard& card) {
    return std::ranges::any_of(card.clocks, [](const ClockSample& sample) {
      return !sample.conditions.throttling.value_or("").empty();
    });
  };
  if (std::ranges::any_of(trace.cards, was_throttled))
    side.notes.emplace_back("Its card was throttled at times.");
  return side;
}

std::optional<ComparedSide> side_of_run(const Invocation& invocation, std::int64_t number) {
  const Store store = Store::open_for_reading(invocation.database());
  const std::vector<StoredRun> runs = store.runs();
  const auto run = std::ranges::find(runs, RunId{number}, &StoredRun::id);
  if (run == runs.end()) return std::nullopt;
  if (run->kind == RunKind::kProfile) return side_of_profile(store, run->id);
  ComparedSide side{.title = fmt::format("run {}, {}", number, run->run.command),
                    .run = run->id,
                    .winners = winners_of_run(store, *run),
                    .data = data_flags_of(run->run.command)};
  if (!run->finished)
    side.notes.emplace_back("It did not finish, so its fastest trials stand in for winners.");
  return side;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// One name may stand for several models, as when a CPU was tuned with fewer threads.
std::string device_title(const DeviceInfo& device) {
  return fmt::format("{} ({} {})", device.name, device.processors,
                     device.kind == DeviceKind::kCpu ? "threads" : "multiprocessors");
}

ComparedSide side_of_device(const Invocation& invocation, const std::string& word) {
  std::vector<Winner> winners = read_winners(invocation.database(), invocation.flags.family);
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
                                 invocation.database().string(), all.empty() ? "" : "; its devices are ",
                                 fmt::join(all, ", "))};
  }
  std::erase_if(winners, [&](const Winner& winner) { return device_title(winner.device) != *found.begin(); });
  return {.title = *found.begin(), .winners = std::move(winners)};
}

/// A number that is no run may still be part of a card's name, such as 4090; a short one is not meant so.
ComparedSide side_named(const Invocation& invocation, const std::string& word) {
  if (word.empty()) throw InputError{"a side is empty; name a run, a device or a file"};
  if (const auto number = as_integer(word)) {
    if (std::optional<ComparedSide> side = side_of_run(invocation, *number)) return std::move(*side);
    if (word.size() < 4)
      throw InputError{fmt::format("there is no run {} in {}", word, invocation.database().string())};
  }
  std::error_code ignored;
  const bool is_file =
      std::filesystem::exists(word, ignored) && !std::filesystem::is_directory(word, ignored);
  if (!is_file && !word.ends_with(".json") && !word.ends_with(".db")) return side_of_device(invocation, word);
  return {.title = word, .winners = read_winners(word, invocation.flags.family)};
}

ComparedSide read_side(const Invocation& invocation, const std::string& word) {
  ComparedSide side = side_named(invocation, word);
  const Flags::Text& family = invocation.flags.family;
  if (side.steady) {
    if (family) throw InputError{fmt::format("--family does not apply to run {}, which is a profile", word)};
    return side;
  }
  std::erase_if(side.winners,
                [&](const Winner& winner) { return family && winner.trial.workload.family != *family; });
  if (side.winners.empty())
    throw InputError{
        fmt::format("{} has no winners{}", side.run ? "run " + word : word, family ? " for " + *family : "")};
  return side;
}

}  // namespace

Exit run_compare(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  if (flags.family) static_cast<void>(invocation.family());
  ComparedSides sides{read_side(invocation, flags.compared.at(0)),
                      read_side(invocation, flags.compared.at(1))};
  const auto print = [&](const auto& comparison) {
    fmt::print("{}", flags.json ? comparison_json(sides, comparison) : comparison_text(sides, comparison));
  };
  if (sides[0].steady.has_value() != sides[1].steady.has_value()) {
    throw InputError{fmt::format("run {} is a profile, and can be compared only with another profile",
                                 flags.compared.at(sides[0].steady ? 0 : 1))};
  }
  if (sides[0].steady) {
    print(compare_events(sides[0].events, sides[1].events));
  } else {
    WinnerComparison comparison = compare_winners(sides[0].winners, sides[1].winners);
    note_other_data(sides, comparison);
    print(comparison);
  }
  return Exit::kDone;
}

}  // namespace gtune
