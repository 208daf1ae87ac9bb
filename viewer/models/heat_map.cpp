#include "viewer/models/pages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"

namespace gtune::viewer {
namespace {

/// By Status.
constexpr std::array kFailureMarks{"", "In", "Ce", "Wr", "Cr", "To"};
static_assert(kFailureMarks.size() == names_of(Status{}).size());

struct Cell {
  const TrialBrief* best = nullptr;
  const TrialBrief* failed = nullptr;
  std::map<Status, int> counts;
  bool selected = false;
};

/// A place along an axis for each value.
Axis axis_of(const std::string& parameter, std::map<Value, double>& places) {
  std::vector<std::string> labels;
  for (auto& [value, place] : places) {
    place = static_cast<double>(labels.size());
    labels.push_back(brief(value));
  }
  Axis axis = axis_of_rows(labels, parameter);
  axis.range = {-0.5, static_cast<double>(labels.size()) - 0.5};
  return axis;
}

Box box_of(const SweepFocus& focus, const Cell& cell, double x, double y, Span times_us) {
  Box box{{x - 0.5, x + 0.5},
          {y - 0.5, y + 0.5},
          {Ink::kFailure},
          "",
          focus.target_of(cell.best != nullptr ? *cell.best : *cell.failed)};
  box.target.selected = cell.selected;
  std::string marks;
  for (const auto& [status, count] : cell.counts) {
    if (!marks.empty()) marks += " ";
    marks += kFailureMarks.at(static_cast<std::size_t>(status));
    box.target.tip += fmt::format("\n{} {}", count, name(status));
  }
  if (cell.best == nullptr) {
    box.label = marks;
    return box;
  }
  const double width = std::log(times_us.high / times_us.low);
  box.colour = {Ink::kHeat, 0, std::log(focus.sweep.frame_us(*cell.best) / times_us.low) / width};
  box.label = format_time(focus.sweep.frame_us(*cell.best));
  box.corner = marks;
  return box;
}

}  // namespace

const TrialBrief* faster_of(const TrialBrief* best, const TrialBrief* trial) {
  return trial->status == Status::kOk && (best == nullptr || trial->median_us < best->median_us) ? trial
                                                                                                 : best;
}

Chart heat_map(const SweepFocus& focus, const Briefs& trials, const std::string& across,
               const std::string& down) {
  const SweepView& sweep = focus.sweep;
  std::map<std::pair<const Value*, const Value*>, Cell> cells;
  std::map<std::string_view, const TrialBrief*> left_out;
  std::set<std::string_view> drawn;
  for (const TrialBrief* trial : trials) {
    const std::pair values{sweep.index().value_of(*trial, across), sweep.index().value_of(*trial, down)};
    if (values.first == nullptr || values.second == nullptr) {
      const TrialBrief*& fastest = left_out[sweep.variant_of(*trial)];
      fastest = faster_of(fastest, trial);
      continue;
    }
    drawn.insert(sweep.variant_of(*trial));
    Cell& cell = cells[values];
    cell.best = faster_of(cell.best, trial);
    if (trial->status != Status::kOk) cell.failed = trial;
    ++cell.counts[trial->status];
    cell.selected = cell.selected || trial == focus.selected;
  }

  std::map<Value, double> columns;
  std::map<Value, double> rows;
  std::vector<double> times_us;
  std::set<Status> statuses;
  for (const auto& [values, cell] : cells) {
    columns[*values.first] = rows[*values.second] = 0;
    if (cell.best != nullptr) times_us.push_back(sweep.frame_us(*cell.best));
    for (const auto& [status, count] : cell.counts) statuses.insert(status);
  }
  Chart chart{fmt::format("The shortest time per frame, by {} and {}", across, down), "",
              axis_of(across, columns), axis_of(down, rows)};
  chart.x.downward = false;
  std::vector<std::string> others;
  for (const auto& [variant, fastest] : left_out) {
    if (!drawn.contains(variant))
      others.push_back(std::string{variant} +
                       (fastest == nullptr ? "" : " (" + format_time(sweep.frame_us(*fastest)) + ")"));
  }
  if (!others.empty())
    chart.caption =
        fmt::format("Not shown, because they lack these parameters: {}.", fmt::join(others, ", "));
  Span range_us;
  if (!times_us.empty()) {
    // Otherwise a difference within the noise would span the whole colour scale.
    constexpr double kLeastSpread = 1.25;
    range_us = {std::ranges::min(times_us),
                std::max(std::ranges::max(times_us), kLeastSpread * std::ranges::min(times_us))};
    for (const double level : {0.0, 0.5, 1.0})
      chart.name_colour(format_time(range_us.low * std::pow(range_us.high / range_us.low, level)),
                        {Ink::kHeat, 0, level});
  }
  statuses.erase(Status::kOk);
  for (const Status status : statuses)
    chart.name_colour(fmt::format("{}: {}", kFailureMarks.at(static_cast<std::size_t>(status)), name(status)),
                      {Ink::kFailure});
  for (const auto& [values, cell] : cells)
    chart.boxes.push_back(box_of(focus, cell, columns.at(*values.first), rows.at(*values.second), range_us));
  return chart;
}

}  // namespace gtune::viewer
