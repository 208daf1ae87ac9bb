#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "profiler/analysis/wording.hpp"
#include "profiler/stored/sides.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

struct Candidate {
  std::string title;
  const StoredRun* run = nullptr;  ///< Null for a device.
  std::vector<Winner> winners;
};

/// The latest run first, and then the devices.
std::vector<Candidate> candidates_for(const Store& store, const std::vector<StoredRun>& runs,
                                      const StoredRun& current) {
  std::vector<Candidate> candidates;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    if (run->kind == current.kind && run->run.family == current.run.family)
      candidates.push_back({fmt::format("{}, {}", run_title(*run), run->run.device.name), &*run});
  }
  if (current.kind == RunKind::kProfile) return candidates;
  std::map<std::string, std::vector<Winner>> by_device;
  for (Winner& winner : store.winners(current.run.family))
    by_device[device_title(winner.device)].push_back(std::move(winner));
  for (auto& [title, winners] : by_device) candidates.push_back({title, nullptr, std::move(winners)});
  return candidates;
}

std::string program_of(const StoredRun& run) {
  const std::string_view separator = " -- ";
  const std::size_t at = run.run.command.find(separator);
  return at == std::string::npos ? run.run.command : run.run.command.substr(at + separator.size());
}

/// The other profile whose command has the longest common prefix with this one's. The nearest run wins a tie.
std::size_t likest_profile(const std::vector<Candidate>& candidates, std::size_t own) {
  const std::string program = program_of(*candidates[own].run);
  const auto likeness = [&](const Candidate& other) {
    const std::string text = program_of(*other.run);
    const std::ptrdiff_t distance = &other - &candidates[own];
    return std::tuple{distance != 0, std::ranges::mismatch(program, text).in1 - program.begin(),
                      -std::abs(distance), distance};
  };
  return static_cast<std::size_t>(std::ranges::max_element(candidates, {}, likeness) - candidates.begin());
}

/// The run before, or after; or else another device.
std::size_t usual_rival(const std::vector<Candidate>& candidates, std::size_t own) {
  if (candidates[own].run->kind == RunKind::kProfile) return likest_profile(candidates, own);
  if (own + 1 < candidates.size() && candidates[own + 1].run != nullptr) return own + 1;
  if (own > 0) return own - 1;
  const auto other = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
    return candidate.run == nullptr && candidate.title != device_title(candidates[own].run->run.device);
  });
  return other == candidates.end() ? own : static_cast<std::size_t>(other - candidates.begin());
}

struct Line {
  std::string title;
  const Difference* difference;
  std::vector<std::string> totals;  ///< Of a profile's kernel or copy.
};

/// Of many lines, those that differ most.
Chart ratios_chart(std::vector<Line> lines) {
  constexpr std::size_t kMostLines = 12;
  Chart chart{"B against A",
              "B is faster to the left of the line. Whiskers are 95% intervals.",
              {"B's time as a multiple of A's", Quantity::kRatio, true}};
  chart.wide = true;
  std::ranges::stable_sort(lines, std::greater{},
                           [](const Line& line) { return std::abs(std::log(line.difference->ratio())); });
  if (lines.size() > kMostLines) {
    chart.caption += fmt::format(" These are the {} of {} that differ most.", kMostLines, lines.size());
    lines.resize(kMostLines);
  }
  std::vector<std::string> labels;
  chart.series.push_back(
      {"", {Ink::kPlain}, Style::kDashes, {{1, -1}, {1, static_cast<double>(lines.size())}}});
  for (const auto& [title, difference, totals] : lines) {
    const auto row = static_cast<double>(labels.size());
    labels.push_back(title);
    if (const auto& interval = difference->interval)
      chart.series.push_back(
          {"", {Ink::kPlain}, Style::kLine, {{interval->low, row}, {interval->high, row}}});
    const bool differs = difference->change != Change::kNoDifference;
    const std::string tip = fmt::format("{}\n{} to {}: {}", title, format_time(difference->a_us),
                                        format_time(difference->b_us), name(difference->change));
    chart.series.push_back({differs ? "a real difference" : "no difference shown",
                            {Ink::kPlain},
                            differs ? Style::kDots : Style::kRings,
                            {{difference->ratio(), row, {tip}}}});
  }
  chart.y = axis_of_rows(labels);
  return chart;
}

template <class Comparison>
void add_lines(Content& content, const Comparison& comparison, const std::vector<Line>& lines) {
  TextTable table{tally_text(comparison), "lrrrrrll", difference_headings()};
  if (!lines.empty() && !lines.front().totals.empty()) {
    table.alignments.insert(1, "rr");
    table.headings.insert(table.headings.begin(), {"all of A", "all of B"});
  }
  table.headings.insert(table.headings.begin(), "");
  std::set<Caveat> caveats;
  for (const auto& [title, difference, totals] : lines) {
    if (table.rows.size() == kMostRows) break;
    std::vector<std::string>& cells = table.rows.emplace_back(difference_cells(*difference));
    cells.insert(cells.begin(), totals.begin(), totals.end());
    cells.insert(cells.begin(), title);
    caveats.insert(difference->caveats.begin(), difference->caveats.end());
  }
  if (lines.size() > kMostRows)
    table.title += fmt::format(" The first {} follow; `gtune compare --json` has all.", kMostRows);
  if (lines.empty()) return content.notes.push_back(table.title);
  content.charts.push_back(ratios_chart(lines));
  content.tables.push_back(std::move(table));
  for (const Caveat caveat : caveats) content.notes.push_back(caveat_text(caveat));
}

void compare_sweeps(Content& content, ComparedSides& sides) {
  const WinnerComparison comparison = compare_winners_of(sides);
  // What all rows share would only crowd their titles.
  std::set<Size> sizes;
  std::set<Values> settings;
  for (const WinnerRow& row : comparison.rows) {
    sizes.insert(row.a.trial.workload.size);
    settings.insert(row.a.trial.workload.settings);
  }
  std::vector<Line> lines;
  for (const WinnerRow& row : comparison.rows) {
    const Workload& workload = row.a.trial.workload;
    std::string title = !is_of_family(workload)
                            ? workload.family
                            : fmt::format("{} batch={}", precision_title(workload), workload.batch);
    if (sizes.size() > 1) title = fmt::format("{} {}", to_text(workload.size), title);
    for (const auto& setting : workload.settings) {
      const auto differs = [&](const Values& other) {
        // A function's call leaves out the settings that have their usual values.
        if (!other.contains(setting.first)) return is_call(workload) && setting.first != kDoublesSetting;
        return other.at(setting.first) != setting.second;
      };
      if (std::ranges::any_of(settings, differs)) title += " " + to_text(Values{setting});
    }
    lines.push_back({fmt::format("{}, {}", title, name(caller_memory(memory_mode(row.a.trial.config)))),
                     &row.difference});
  }
  if (!lines.empty()) content.notes.emplace_back("Times are for one call on the whole batch.");
  add_lines(content, comparison, lines);
}

void compare_profiles(Content& content, const ComparedSides& sides) {
  const EventComparison comparison = compare_events(sides[0].events, sides[1].events);
  std::vector<Line> lines;
  for (const EventRow& row : comparison.rows)
    lines.push_back({row_title(row), &row.difference, {total_text(*row.a), total_text(*row.b)}});
  std::vector<BreakdownBar> bars;
  for (const ComparedSide& side : sides) {
    const TimeBreakdown steady = side.steady.value_or(TimeBreakdown{});
    bars.push_back({bars.empty() ? "A" : "B", steady.total_us, steady, {side.title}});
  }
  Chart& splits = content.charts.emplace_back(
      breakdown_chart("The steady states", bars, Quantity::kMicroseconds, "time"));
  splits.caption = steady_text(compare_steady_states(sides[0].steady.value_or(TimeBreakdown{}),
                                                     sides[1].steady.value_or(TimeBreakdown{})));
  add_lines(content, comparison, lines);
  if (lines.empty()) return;
  content.charts.back().wide = false;
  content.charts.back().caption +=
      " Each ratio is for one launch or copy, unless the table marks it by-total.";
}

}  // namespace

std::string run_title(const StoredRun& run) {
  constexpr std::size_t kMostProgramBytes = 48;
  if (run.kind == RunKind::kProfile)
    return fmt::format("Run {}, {}", static_cast<std::int64_t>(run.id),
                       program_of(run).substr(0, kMostProgramBytes));
  std::string started = run.run.started_at.substr(0, std::string_view{"2026-01-31T12:00"}.size());
  std::ranges::replace(started, 'T', ' ');
  return fmt::format("Run {}, {}", static_cast<std::int64_t>(run.id), started);
}

Content compare_page(const Store& store, const std::vector<StoredRun>& runs, const StoredRun& current,
                     const Picks& picks) {
  const std::vector<Candidate> candidates = candidates_for(store, runs, current);
  std::vector<std::string> titles;
  std::size_t own = 0;
  for (const Candidate& candidate : candidates) {
    if (candidate.run != nullptr && candidate.run->id == current.id) own = titles.size();
    titles.push_back(candidate.title);
  }
  Content content;
  const std::array chosen{content.pick(picks, "A", titles, usual_rival(candidates, own)),
                          content.pick(picks, "B", titles, own)};
  if (chosen[0] == chosen[1]) {
    content.notes.emplace_back(
        "Choose two different runs or GPUs. A sweep with --fresh measures the same work again.");
    return content;
  }
  ComparedSides sides;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Candidate& candidate = *std::ranges::find(candidates, chosen.at(i), &Candidate::title);
    sides.at(i) = candidate.run != nullptr
                      ? side_of_run(store, *candidate.run)
                      : ComparedSide{.title = candidate.title, .winners = candidate.winners};
  }
  current.kind == RunKind::kProfile ? compare_profiles(content, sides) : compare_sweeps(content, sides);
  std::vector<std::string> about;
  for (const ComparedSide& side : sides) {
    std::string& text = about.emplace_back((about.empty() ? "A: " : "B: ") + side.title + ".");
    for (const std::string& note : side.notes) text += " " + note;
  }
  content.notes.insert(content.notes.begin(), about.begin(), about.end());
  return content;
}

}  // namespace gtune::viewer
