#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "viewer/models/pages.hpp"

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

/// `best` may be null, and stays so unless `trial` passed.
const TrialBrief* faster_of(const TrialBrief* best, const TrialBrief* trial) {
  return trial->status == Status::kOk && (best == nullptr || trial->median_us < best->median_us) ? trial
                                                                                                 : best;
}

/// For each pair of values, the fastest of those trials that have it, and the causes of their failures.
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

constexpr const char* kAll = "all";

/// For each parameter, the fastest trial with each of its values. Null where all failed.
using BestByValue = std::map<std::string, std::map<Value, const TrialBrief*>>;

BestByValue best_by_value(const TrialIndex& index, const Briefs& trials) {
  std::vector<std::optional<const TrialBrief*>> by_choice(index.choices.size());
  for (const TrialBrief* trial : trials) {
    for (const std::uint32_t choice : trial->choices)
      by_choice[choice] = faster_of(by_choice[choice].value_or(nullptr), trial);
  }
  BestByValue best;
  for (std::size_t i = 0; i < by_choice.size(); ++i) {
    if (by_choice[i]) best[index.choices[i].name][index.choices[i].value] = *by_choice[i];
  }
  return best;
}

/// The parameters with several values: block dimensions first, and then by their number of values.
std::vector<std::string> varied_parameters(const BestByValue& best) {
  std::vector<std::string> varied;
  for (const auto& [parameter, values] : best) {
    if (values.size() > 1) varied.push_back(parameter);
  }
  std::ranges::stable_sort(varied, {}, [&](const std::string& parameter) {
    return std::tuple{parameter != "block_x", parameter != "block_y", -std::ssize(best.at(parameter))};
  });
  return varied;
}

Chart effects_chart(const SweepFocus& focus, const BestByValue& best, std::vector<std::string> varied) {
  // Only some variants have a given parameter, so its values are compared with the fastest trial of those
  // variants.
  const auto times_of = [&](const std::string& parameter) {
    Span times_us{HUGE_VAL, 0};
    for (const auto& [value, trial] : best.at(parameter)) {
      if (trial != nullptr)
        times_us = {std::min(times_us.low, trial->median_us), std::max(times_us.high, trial->median_us)};
    }
    return times_us;
  };
  const auto effect_of = [&](const std::string& parameter) {
    return std::max(times_of(parameter).high / times_of(parameter).low, 1.0);
  };
  std::ranges::stable_sort(varied, std::greater{}, effect_of);
  constexpr std::size_t kMostParameters = 10;
  Chart chart{"Each parameter's effect",
              "Each dot is the fastest trial with one value of the parameter.",
              {"time, as a multiple of the best value's", Quantity::kRatio, true}};
  if (varied.size() > kMostParameters) {
    chart.caption +=
        fmt::format(" Not shown: {} parameters with smaller effects.", varied.size() - kMostParameters);
    varied.resize(kMostParameters);
  }
  chart.y = axis_of_rows(varied);
  for (std::size_t i = 0; i < varied.size(); ++i) {
    const auto row = static_cast<double>(i);
    std::vector<Note> notes;
    chart.series.push_back({"", {Ink::kFaint}, Style::kLine, {{1, row}, {effect_of(varied[i]), row}}});
    for (const auto& [value, trial] : best.at(varied[i])) {
      if (trial == nullptr) continue;
      const double ratio = trial->median_us / times_of(varied[i]).low;
      Target target = focus.target_of(*trial);
      target.tip = fmt::format("{}={}\n{}", varied[i], brief(value), target.tip);
      target.selected = false;
      chart.series.push_back({"", focus.sweep.colour_of(*trial), Style::kDots, {{ratio, row, target}}});
      notes.push_back({ratio, row, brief(value), Note::Side::kAbove});
    }
    std::ranges::sort(notes, {}, &Note::x);
    chart.notes.insert(chart.notes.end(), notes.begin(), notes.end());
  }
  chart.y.range = {-1, chart.y.range.value_or(Span{}).high};
  return chart;
}

Chart distribution_chart(const SweepFocus& focus, const Briefs& passed) {
  constexpr int kBins = 36;
  const SweepView& sweep = focus.sweep;
  const auto [fastest, slowest] = std::ranges::minmax(passed, {}, &TrialBrief::median_us);
  const double first_us = sweep.frame_us(*fastest);
  const double step = std::log(std::max(slowest->median_us / fastest->median_us, 1.05)) / kBins;
  struct Pile {
    int count = 0;
    const TrialBrief* fastest = nullptr;
    bool selected = false;
  };
  std::vector<std::map<int, Pile>> bins(kBins);
  for (const TrialBrief* trial : passed) {
    const int bin =
        std::min(static_cast<int>(std::log(trial->median_us / fastest->median_us) / step), kBins - 1);
    Pile& pile = bins[static_cast<std::size_t>(bin)][sweep.colour_of(*trial).variant];
    pile = {pile.count + 1, faster_of(pile.fastest, trial), pile.selected || trial == focus.selected};
  }
  Chart chart{"Distribution of times", "", {"time per frame", Quantity::kMicroseconds, true}, {"trials"}};
  int tallest = 0;
  for (int bin = 0; bin < kBins; ++bin) {
    const Span times{first_us * std::exp(bin * step), first_us * std::exp((bin + 1) * step)};
    int below = 0;
    for (const auto& [variant, pile] : bins[static_cast<std::size_t>(bin)]) {
      const Colour colour = sweep.colour_of(*pile.fastest);
      const std::string& variant_name = sweep.variant_of(*pile.fastest);
      chart.boxes.push_back({times,
                             {1.0 * below, 1.0 * (below + pile.count)},
                             colour,
                             "",
                             {fmt::format("{}: {} from {} to {}", variant_name, pile.count,
                                          format_time(times.low), format_time(times.high)),
                              pile.fastest->id, pile.selected}});
      chart.name_colour(variant_name, colour);
      tallest = std::max(tallest, below += pile.count);
    }
  }
  chart.y.range = {0, std::max(tallest * 1.05, 4.0)};
  return chart;
}

Chart progress_chart(const SweepFocus& focus, Briefs passed) {
  // Reused trials were measured by another run, on another clock.
  std::map<RunId, std::size_t> measured;
  for (const TrialBrief* trial : passed) ++measured[trial->run];
  const RunId run =
      std::ranges::max_element(measured, {}, [](const auto& entry) { return entry.second; })->first;
  std::erase_if(passed, [&](const TrialBrief* trial) { return trial->run != run; });
  const bool is_timed =
      std::ranges::all_of(passed, [](const TrialBrief* trial) { return trial->elapsed_s.has_value(); });

  Chart chart{"The best so far",
              run == focus.sweep.run().id
                  ? ""
                  : fmt::format("As run {} measured them.", static_cast<std::int64_t>(run)),
              is_timed ? Axis{"tuning time, from the start of the sweep", Quantity::kMicroseconds}
                       : Axis{"trials measured"},
              {"time per frame", Quantity::kMicroseconds, true}};
  Series steps{"", {Ink::kPlain}, Style::kSteps};
  std::vector<Series> records;
  double x = 0;
  for (const TrialBrief* trial : passed) {
    x = is_timed ? trial->elapsed_s.value_or(0) * 1e6 : x + 1;
    const double frame_us = focus.sweep.frame_us(*trial);
    if (!steps.points.empty() && frame_us >= steps.points.back().y) continue;
    steps.points.push_back({x, frame_us});
    records.push_back({focus.sweep.variant_of(*trial),
                       focus.sweep.colour_of(*trial),
                       Style::kDots,
                       {{x, frame_us, focus.target_of(*trial)}}});
  }
  steps.points.push_back({x, steps.points.back().y});
  chart.notes.push_back({x, steps.points.back().y, format_time(steps.points.back().y), Note::Side::kAbove});
  chart.series.push_back(std::move(steps));
  // A search that improves at every step would otherwise draw a dot for every trial.
  constexpr std::size_t kMostDots = 200;
  const std::size_t stride = records.size() / kMostDots + 1;
  for (std::size_t i = (records.size() - 1) % stride; i < records.size(); i += stride)
    chart.series.push_back(std::move(records[i]));
  return chart;
}

/// Null if the selected trial is itself among them.
const TrialBrief* same_kernel_among(const Briefs& trials, const SweepFocus& focus) {
  if (std::ranges::count(trials, focus.selected) > 0) return nullptr;
  const TrialIndex& index = focus.sweep.index();
  const Config kernel = kernel_part(index.config_of(*focus.selected));
  const TrialBrief* counterpart = nullptr;
  for (const TrialBrief* trial : trials) {
    const auto has = [&](const auto& choice) {
      const Value* value = index.value_of(*trial, choice.first);
      return value != nullptr && *value == choice.second;
    };
    if (std::ranges::all_of(kernel, has)) counterpart = faster_of(counterpart, trial);
  }
  return counterpart;
}

/// Leaves the trials with the value that is picked.
template <class Text>
void narrow(Briefs& trials, Content& content, const Picks& picks, const std::string& picker, bool offers_all,
            const Text& text_of) {
  std::vector<std::string> options;
  if (offers_all) options.emplace_back(kAll);
  for (const TrialBrief* trial : trials) {
    if (std::ranges::count(options, text_of(*trial)) == 0) options.emplace_back(text_of(*trial));
  }
  const std::string chosen = content.pick(picks, picker, options);
  if (!offers_all || chosen != kAll)
    std::erase_if(trials, [&](const TrialBrief* trial) { return text_of(*trial) != chosen; });
}

}  // namespace

Content space_page(SweepFocus focus, const Picks& picks) {
  const SweepView& sweep = focus.sweep;
  Briefs trials = sweep.trials_of(focus.workload);
  std::erase_if(trials, [&](const TrialBrief* trial) { return !sweep.is_own(*trial); });
  if (trials.empty()) return {.notes = {"Nothing has been measured on this workload."}};
  Content content;
  if (sweep.on_gpu())
    narrow(trials, content, picks, "Memory", false,
           [](const TrialBrief& trial) { return name(trial.memory); });
  narrow(trials, content, picks, "Variant", true,
         [&](const TrialBrief& trial) -> const std::string& { return sweep.variant_of(trial); });

  if (const TrialBrief* counterpart = same_kernel_among(trials, focus)) {
    content.notes.push_back(fmt::format("The mark shows the selected trial's kernel, as it ran in {} memory.",
                                        name(counterpart->memory)));
    focus.selected = counterpart;
  }
  const BestByValue best = best_by_value(sweep.index(), trials);
  const std::vector<std::string> varied = varied_parameters(best);
  std::vector<std::string> offered = varied;
  for (const auto& [parameter, values] : best) {
    if (values.size() == 1 && parameter != "memory") offered.push_back(parameter);
  }
  if (offered.size() > 1) {
    const std::string across = content.pick(picks, "Across", offered);
    std::erase(offered, across);
    content.charts.push_back(heat_map(focus, trials, across, content.pick(picks, "Down", offered)));
  }

  std::erase_if(trials, [](const TrialBrief* trial) { return trial->status != Status::kOk; });
  if (trials.empty()) return content;
  if (!varied.empty()) content.charts.push_back(effects_chart(focus, best, varied));
  content.charts.push_back(distribution_chart(focus, trials));
  // Imported trials are not stored in the order in which they were measured.
  if (!is_imported(focus.sweep.workload_of(*trials.front())))
    content.charts.push_back(progress_chart(focus, trials));
  return content;
}

}  // namespace gtune::viewer
