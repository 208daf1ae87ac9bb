
#include <algorithm>
#include <set>

#include "common/units.hpp"
#include "profiler/analysis/wording.hpp"
#include "profiler/stored/sides.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/results/named_family.hpp"

namespace gtune {
namespace {

struct CompareFlags : Syntax {
  CompareFlags()
      : Syntax{"compare", "Compare two runs or two GPUs, workload by workload", DatabaseUse::kOwnOrExample} {}

  const FlagList& sides =
      add_list({.name = "sides", .help = "Two runs, GPUs or files", .is_required = true, .count = 2});
  const FlagText& family = add_text({"--family", "FAMILY", "Only this family's winners"});
};

/// A program may have thousands of kernels.
constexpr std::size_t kMostEventRows = 20;

std::string sides_text(const ComparedSides& sides) {
  std::string text;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    text += paragraph(i == 0 ? "A: " : "B: ", sides.at(i).title);
    for (const std::string& note : sides.at(i).notes) text += paragraph("   ", note);
  }
  return text + "\n";
}

/// What the caveats mean, and the count of each verdict.
template <class Comparison>
std::string closing_text(const Comparison& comparison) {
  std::set<Caveat> caveats;
  for (const auto& row : comparison.rows)
    caveats.insert(row.difference.caveats.begin(), row.difference.caveats.end());
  std::string text;
  for (const Caveat caveat : caveats) text += caveat_text(caveat) + "\n";
  return text + tally_text(comparison) + "\n";
}

Cells place_cells(const Trial& trial) { return {to_text(trial.workload), data_in(trial)}; }

std::string lone_text(std::string_view side, const std::vector<Winner>& winners) {
  if (winners.empty()) return "";
  Table table{"llrl"};
  for (const auto& [device, trial] : winners)
    table.add(place_cells(trial), {format_time(trial.result.timing.median_us), device.name});
  return fmt::format("Only in {}:\n{}\n", side, table.text());
}

std::string more_text(std::size_t rows) {
  return rows > kMostEventRows ? fmt::format("--json has {} lighter ones.\n\n", rows - kMostEventRows) : "\n";
}

template <class Row>
std::span<const Row> heaviest(const std::vector<Row>& rows) {
  return std::span{rows}.first(std::min(rows.size(), kMostEventRows));
}

std::string lone_text(std::string_view side, const std::vector<const EventGroup*>& groups) {
  if (groups.empty()) return "";
  Table table{"lr"};
  for (const EventGroup* group : heaviest(groups)) table.add({group_title(*group), total_text(*group)});
  return fmt::format("Only in {}:\n{}{}", side, table.text(), more_text(groups.size()));
}

std::string set_up_text(const EventComparison& comparison) {
  if (comparison.set_up_in_a.empty() && comparison.set_up_in_b.empty()) return "";
  const auto total = [](const std::vector<const EventGroup*>& groups) {
    double total_us = 0;
    for (const EventGroup* group : groups) total_us += group->total_us;
    return groups.empty() ? "none" : format_time(total_us);
  };
  return fmt::format("Kernels and copies outside the steady state: {} in A, {} in B; --json lists them.\n",
                     total(comparison.set_up_in_a), total(comparison.set_up_in_b));
}

std::optional<Difference> steady_difference(const ComparedSides& sides) {
  return compare_steady_states(sides[0].steady.value(), sides[1].steady.value());
}

std::string breakdowns_text(const ComparedSides& sides) {
  Table table = table_of_breakdowns("steady state");
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const TimeBreakdown& breakdown = sides.at(i).steady.value();
    Cells cells{i == 0 ? "A" : "B", format_time(breakdown.total_us)};
    for (const std::optional<double> part_us : parts_in_us(breakdown))
      cells.push_back(part_us ? format_time(*part_us) : "not measured");
    table.add(cells);
  }
  return table.text() + "\n";
}

Json place_json(const Winner& winner) {
  return {{"workload", winner.trial.workload}, {"caller_memory", caller_memory_of(winner.trial)}};
}

Json place_json(const EventGroup* group) { return {{"activity", group->activity}, {"name", group->name}}; }

Json measured_json(const Winner& winner) {
  const Trial& trial = winner.trial;
  return {{"device", winner.device},
          {"trial", null_if_unset(trial.id)},
          {"config", trial.config},
          {"time_us", trial.result.timing.median_us},
          {"samples", trial.result.timing.samples_us.size()},
          {"cache", trial.cache},
          {"conditions", trial.result.conditions}};
}

Json measured_json(const EventGroup* group) {
  return {{"name", group->name},
          {"time_us", median_of_sorted(group->durations_us)},
          {"samples", group->durations_us.size()},
          {"total_us", group->total_us},
          {"bytes", group->bytes}};
}

template <class Item>
Json lone_json(const std::vector<Item>& items) {
  Json list = Json::array();
  for (const Item& item : items) {
    list.push_back(place_json(item));
    list.back().update(measured_json(item));
  }
  return list;
}

Json side_json(const ComparedSide& side) {
  return {{"title", side.title}, {"run", side.run}, {"notes", side.notes}, {"split", side.steady}};
}

template <class Comparison>
Json whole_json(std::string_view kind, const ComparedSides& sides, const Comparison& comparison) {
  Json rows = Json::array();
  for (const auto& [a, b, difference] : comparison.rows) {
    const auto& interval = difference.interval;
    rows.push_back({{"a", measured_json(a)},
                    {"b", measured_json(b)},
                    {"ratio", difference.ratio()},
                    {"ratio_low", interval ? Json(interval->low) : Json{}},
                    {"ratio_high", interval ? Json(interval->high) : Json{}},
                    {"p_value", difference.p_value},
                    {"noise_us", difference.noise_us},
                    {"verdict", difference.change},
                    {"caveats", difference.caveats}});
    rows.back().update(place_json(a));
  }
  return {{"kind", kind},
          {"a", side_json(sides[0])},
          {"b", side_json(sides[1])},
          {"rows", rows},
          {"faster", count_change(comparison.rows, Change::kFaster)},
          {"slower", count_change(comparison.rows, Change::kSlower)},
          {"only_in_a", lone_json(comparison.only_in_a)},
          {"only_in_b", lone_json(comparison.only_in_b)}};
}

std::string comparison_text(const ComparedSides& sides, const WinnerComparison& comparison) {
  std::map<std::string, std::vector<const WinnerRow*>> by_devices;
  for (const WinnerRow& row : comparison.rows) {
    const std::string& first = row.a.device.name;
    by_devices[first == row.b.device.name ? first : first + " and " + row.b.device.name].push_back(&row);
  }
  std::string text = sides_text(sides);
  for (const auto& [devices, rows] : by_devices) {
    Table table{"llrrrrrll"};
    table.add({devices});
    table.add({"workload", "data in"}, difference_headings());
    for (const WinnerRow* row : rows) table.add(place_cells(row->a.trial), difference_cells(row->difference));
    text += table.text() + "\n";
  }
  return text + lone_text("A", comparison.only_in_a) + lone_text("B", comparison.only_in_b) +
         closing_text(comparison);
}

std::string comparison_text(const ComparedSides& sides, const EventComparison& comparison) {
  std::string text = sides_text(sides) + breakdowns_text(sides);
  if (!comparison.rows.empty()) {
    Table table{"lrrrrrrrll"};
    table.add({"kernel or copy", "all of A", "all of B"}, difference_headings());
    for (const EventRow& row : heaviest(comparison.rows))
      table.add({row_title(row), total_text(*row.a), total_text(*row.b)}, difference_cells(row.difference));
    text += table.text() + more_text(comparison.rows.size());
  }
  return text + lone_text("A", comparison.only_in_a) + lone_text("B", comparison.only_in_b) +
         set_up_text(comparison) + closing_text(comparison) + steady_text(steady_difference(sides)) + "\n";
}

std::string comparison_json(const ComparedSides& sides, const WinnerComparison& comparison) {
  return text_of(whole_json("winners", sides, comparison));
}

std::string comparison_json(const ComparedSides& sides, const EventComparison& comparison) {
  Json whole = whole_json("profiles", sides, comparison);
  const std::optional<Difference> steady = steady_difference(sides);
  whole["steady"] = steady ? Json{{"ratio", steady->ratio()}, {"verdict", steady->change}} : Json{};
  whole["set_up_in_a"] = lone_json(comparison.set_up_in_a);
  whole["set_up_in_b"] = lone_json(comparison.set_up_in_b);
  return text_of(whole);
}

Exit run_compare(const Invocation& invocation, const CompareFlags& flags) {
  label_example(invocation);
  ComparedSides sides = read_sides({flags.sides.at(0), flags.sides.at(1)}, invocation.family(flags.family),
                                   invocation.database());
  const auto print = [&](const auto& comparison) {
    fmt::print("{}",
               invocation.json ? comparison_json(sides, comparison) : comparison_text(sides, comparison));
  };
  if (sides[0].steady) {
    print(compare_events(sides[0].events, sides[1].events));
  } else {
    print(compare_winners_of(sides));
  }
  return Exit::kDone;
}

}  // namespace

Subcommand compare_command() { return subcommand(run_compare); }

}  // namespace gtune
