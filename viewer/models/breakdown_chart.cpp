#include "viewer/models/breakdown_chart.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"

namespace gtune::viewer {
namespace {

constexpr double kHalfHeight = 0.34;

struct Part {
  const char* name;
  Ink ink;
  double share;
};

std::vector<Part> parts_of(const std::optional<TimeBreakdown>& breakdown) {
  if (!breakdown || breakdown->total_us <= 0) return {{"not traced", Ink::kFaint, 1}};
  const auto share = [&](std::optional<double> time_us) { return time_us.value_or(0) / breakdown->total_us; };
  const bool copies_seen = breakdown->upload_us.has_value();
  return {{"upload", Ink::kUpload, share(breakdown->upload_us)},
          {copies_seen ? "compute" : "compute, copies not measured",
           copies_seen ? Ink::kCompute : Ink::kHiddenCopies, share(breakdown->compute_us)},
          {"download", Ink::kDownload, share(breakdown->download_us)},
          {"overlapped", Ink::kOverlapped, share(breakdown->overlapped_us)},
          {"host", Ink::kHost, share(breakdown->host_us)},
          {"idle", Ink::kIdle, share(breakdown->idle_us)}};
}

}  // namespace

BreakdownBar bar_of(const SweepFocus& focus, std::string label, const TrialBrief& trial) {
  std::optional<TimeBreakdown> breakdown = focus.sweep.store().split(trial.id);
  // Such a call is timed in a graph, where the host takes no part, but traced outside one.
  if (breakdown && trial.memory == MemoryMode::kDevice) {
    breakdown->total_us -= std::exchange(breakdown->host_us, 0) + std::exchange(breakdown->idle_us, 0);
  }
  return {std::move(label), focus.sweep.frame_us(trial), breakdown, focus.target_of(trial)};
}

Chart breakdown_chart(std::string title, const std::vector<BreakdownBar>& bars, Quantity quantity,
                      std::string axis_title) {
  Chart chart{.title = std::move(title), .x = {std::move(axis_title), quantity}};
  std::vector<std::string> labels;
  std::map<Ink, const char*> key;
  double longest = 0;
  for (const BreakdownBar& bar : bars) {
    const auto row = static_cast<double>(labels.size());
    const Span y{row - kHalfHeight, row + kHalfHeight};
    const double length = quantity == Quantity::kShare ? 1 : bar.time_us;
    double at = 0;
    for (const auto& [part, ink, share] : parts_of(bar.breakdown)) {
      if (share <= 0) continue;
      const std::string numbers =
          fmt::format("{}: {}, {}\n", part, format_share(share), format_time(share * bar.time_us));
      chart.boxes.push_back({{at, at + share * length},
                             y,
                             {ink},
                             bar.breakdown ? format_share(share) : "",
                             {numbers + bar.target.tip, bar.target.trial}});
      at += share * length;
      key[ink] = part;
    }
    if (quantity != Quantity::kShare) chart.notes.push_back({length, row, format_time(bar.time_us)});
    labels.push_back((bar.target.selected ? "▸ " : "") + bar.label);
    longest = std::max(longest, length);
  }
  for (const auto& [ink, part] : key) chart.name_colour(part, {ink});
  chart.x.range = {0, quantity == Quantity::kShare ? 1 : longest * 1.2};
  chart.y = axis_of_rows(labels);
  return chart;
}

}  // namespace gtune::viewer
