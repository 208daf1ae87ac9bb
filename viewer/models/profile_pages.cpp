#include <fmt/core.h>

#include <algorithm>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/stored/gather.hpp"
#include "viewer/models/pages.hpp"
#include "viewer/models/timeline.hpp"

namespace gtune::viewer {
namespace {

Span excerpt_of(const Trace& trace, const Windows& steady) {
  constexpr std::ptrdiff_t kEvents = 36;
  const Window longest = std::ranges::max(steady, {}, &Window::duration_ns);
  const auto at = [&](std::int64_t time_ns) {
    return std::ranges::lower_bound(trace.events, time_ns, {}, &TraceEvent::start_ns);
  };
  const std::ptrdiff_t count = at(longest.end_ns) - at(longest.start_ns);
  if (count <= kEvents) return {in_us(longest.start_ns), in_us(longest.end_ns)};
  const auto first = at(longest.start_ns) + (count - kEvents) / 2;
  return {in_us(first->start_ns), in_us(std::max(first[kEvents - 1].start_ns, first->start_ns + 1000))};
}

template <class Item, class Cells>
TextTable table_of(TextTable table, const std::vector<Item>& items, std::size_t most, const Cells& cells_of) {
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) table.rows.push_back(cells_of(items[i]));
  if (items.size() > most) table.title += fmt::format(": the heaviest {} of {}", most, items.size());
  return table;
}

using Cells = std::vector<std::string>;

/// In the summary's narrow table.
constexpr std::size_t kMostNameBytes = 28;

std::string clipped(const std::string& text) {
  return text.size() > kMostNameBytes ? text.substr(0, kMostNameBytes - 1) + "…" : text;
}

TextTable kernels_table(const Totals& totals) {
  return table_of({"Kernels", "lrrrl", {"Kernel", "Launches", "Total", "Mean", "Shape"}}, totals.kernels,
                  kMostRows, [](const KernelTotal& kernel) {
                    return Cells{short_name(kernel.name), std::to_string(kernel.count),
                                 format_time(kernel.total_us), format_time(kernel.mean_us()),
                                 kernel.launch ? fmt::format("{}, {} registers", launch_text(*kernel.launch),
                                                             kernel.launch->registers)
                                               : ""};
                  });
}

TextTable copies_table(const Totals& totals) {
  return table_of({"Copies", "lrrrr", {"Kind", "Copies", "Total", "Mean size", "Rate"}}, totals.copies,
                  kMostRows, [](const CopyTotal& copy) {
                    return Cells{
                        fmt::format("{}, {}", name(copy.activity), copy.name), std::to_string(copy.count),
                        format_time(copy.total_us), format_bytes(copy.bytes / copy.count),
                        copy.total_us > 0
                            ? format_number(static_cast<double>(copy.bytes) / copy.total_us / 1e3) + " GB/s"
                            : ""};
                  });
}

template <class Item>
TextTable totals_table(const char* title, const char* heading, const std::vector<Item>& totals,
                       std::size_t most) {
  return table_of({title, "lrrr", {heading, "Count", "Total", "Mean"}}, totals, most, [](const Total& total) {
    return Cells{
        std::is_same_v<Item, KernelTotal> ? clipped(short_name(total.name, kMostNameBytes)) : total.name,
        std::to_string(total.count), format_time(total.total_us), format_time(total.mean_us())};
  });
}

Chart phases_chart(const ProgramAnalysis& analysis, Quantity quantity) {
  std::vector<BreakdownBar> bars;
  const auto add = [&](const char* phase, const TimeBreakdown& breakdown) {
    if (breakdown.total_us > 0)
      bars.push_back({quantity == Quantity::kShare
                          ? fmt::format("{}\n{}", phase, format_time(breakdown.total_us))
                          : phase,
                      breakdown.total_us,
                      breakdown,
                      {phase}});
  };
  add("start-up", analysis.start_up);
  add("steady state", analysis.steady.breakdown.value_or(TimeBreakdown{}));
  add("wind-down", analysis.wind_down);
  return quantity == Quantity::kShare
             ? breakdown_chart("Where the time goes", bars, quantity, "share of the phase")
             : breakdown_chart("By phase", bars, quantity, "time");
}

Content summary_of(const ProfileView& view) {
  const ProgramAnalysis& analysis = view.analysis;
  const Explanation& steady = analysis.steady;
  Content content{.summary = Summary{"No work ran on a GPU",
                                     fmt::format("{} on {}", view.profile.program, view.run.run.device.name)},
                  .notes = view.profile.trace.warnings};
  if (is_partial(view.profile.trace))
    content.notes.push_back(
        fmt::format("The trace is partial: a process did not finish, or records were lost ({}).",
                    view.profile.trace.lost_records));
  content.notes.insert(content.notes.end(), analysis.notes.begin(), analysis.notes.end());
  if (!steady.breakdown || steady.breakdown->total_us <= 0) return content;

  const TimeBreakdown& breakdown = *steady.breakdown;
  Summary& summary = *content.summary;
  summary.findings = cards_of(steady, {}, true);
  summary.headline = "Nothing stands out";
  if (!steady.findings.empty()) {
    const FindingId first = steady.findings.front().id;
    summary.headline =
        first == FindingId::kAtLimit ? "At the GPU's peak" : fmt::format("Largest speedup: {}", name(first));
  }
  summary.figures = {
      {format_time(breakdown.total_us),
       analysis.has_loop ? "in the steady state" : "from its first work on a GPU to its last"},
      {format_share(breakdown.compute_busy_us / breakdown.total_us), "of that time, a kernel runs"}};
  if (breakdown.upload_us)
    summary.figures.push_back(
        {format_share((*breakdown.upload_us + breakdown.download_us.value_or(0)) / breakdown.total_us),
         "of that time, only a copy runs"});
  if (!steady.findings.empty() && steady.findings.front().speedup() > 1)
    summary.figures.push_back(
        {format_speedup(steady.findings.front().speedup()), "estimated speedup from the first change"});
  content.charts.push_back(phases_chart(analysis, Quantity::kShare));
  content.tables.push_back(totals_table("Kernels", "Kernel", analysis.totals.kernels, 5));
  summary.is_all_judged = steady.unjudged.empty();
  for (const std::string& gap : steady.unjudged) content.notes.push_back("Not judged: " + gap);
  return content;
}

Content timeline_of(const ProfileView& view, const Picks& picks) {
  Content content;
  const std::string part =
      content.pick(picks, "Show", {"a few steps", "the steady state", "the whole program"});
  Chart& chart = content.charts.emplace_back(chart_of(
      view.timeline, view.profile.program, "Pale areas hold many events. Zoom in to see them separately."));
  chart.x.title = "time from the program's start";
  if (part != "the whole program") chart.x.range = part == "a few steps" ? view.excerpt_us : view.steady_us;
  return content;
}

Content totals_of(const ProfileView& view) {
  const Totals& totals = view.analysis.totals;
  Content content{.tables = {kernels_table(totals), copies_table(totals),
                             totals_table("CUDA calls on the host", "Call", totals.calls, kMostRows),
                             totals_table("NVTX ranges", "Range", totals.ranges, kMostRows)}};
  if (view.profile.counters)
    std::ranges::move(counter_tables(*view.profile.counters), std::back_inserter(content.tables));
  std::erase_if(content.tables, [](const TextTable& table) { return table.rows.empty(); });
  return content;
}

}  // namespace

ProfileView::ProfileView(const Store& store, StoredRun stored)
    : run{std::move(stored)}, profile{store.profile(run.id).value()} {
  Trace& trace = profile.trace;
  analysis = analyse_program(trace, stored_peaks(store, trace),
                             profile.counters ? &*profile.counters : nullptr, profile.program);
  const Windows& steady = analysis.steady_windows;
  timeline = std::make_shared<Timeline>(timeline_of(trace));
  steady_us = steady.empty() ? timeline->extent_us
                             : Span{in_us(steady.front().start_ns), in_us(steady.back().end_ns)};
  excerpt_us = steady.empty() ? timeline->extent_us : excerpt_of(trace, steady);
  trace.events = std::vector<TraceEvent>{};
}

Content profile_page(const ProfileView& view, Page page, const Picks& picks) {
  if (page == Page::kSummary) return summary_of(view);
  if (page == Page::kTimeline) return timeline_of(view, picks);
  if (page == Page::kTrials) return totals_of(view);
  if (page != Page::kTransfers)
    return {.notes = {"This page is for sweeps. A profile has one configuration, and does not say how many "
                      "operations it does."}};
  return {.charts = {phases_chart(view.analysis, Quantity::kMicroseconds),
                     phases_chart(view.analysis, Quantity::kShare)},
          .tables = {copies_table(view.analysis.totals)}};
}

}  // namespace gtune::viewer
