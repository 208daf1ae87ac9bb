#include "viewer/models/split_chart.hpp"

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

std::vector<Part> parts_of(const std::optional<Split>& split) {
  if (!split || split->total_us <= 0) return {{"not traced", Ink::kFaint, 1}};
  const auto share = [&](std::optional<double> time_us) { return time_us.value_or(0) / split->total_us; };
  const bool copies_seen = split->upload_us.has_value();
  return {{"upload", Ink::kUpload, share(split->upload_us)},
          {copies_seen ? "compute" : "compute, copies not measured",
           copies_seen ? Ink::kCompute : Ink::kHiddenCopies, share(split->compute_us)},
          {"download", Ink::kDownload, share(split->download_us)},
          {"overlapped", Ink::kOverlapped, share(split->overlapped_us)},
          {"host", Ink::kHost, share(split->host_us)},
          {"idle", Ink::kIdle, share(split->idle_us)}};
}

}  // namespace

SplitBar bar_of(const SweepFocus& focus, std::string label, const TrialBrief& trial) {
  std::optional<Split> split = focus.sweep.store().split(trial.id);
  // Such a call is timed in a graph, where the host takes no part, but traced outside one.
  if (split && trial.memory == MemoryMode::kDevice) {
    split->total_us -= std::exchange(split->host_us, 0) + std::exchange(split->idle_us, 0);
  }
  return {std::move(label), focus.sweep.frame_us(trial), split, focus.target_of(trial)};
}

Chart split_chart(std::string title, const std::vector<SplitBar>& bars, Quantity quantity,
                  std::string axis_title) {
  Chart chart{.title = std::move(title), .x = {std::move(axis_title), quantity}};
  std::vector<std::string> labels;
  std::map<Ink, const char*> key;
  double longest = 0;
  for (const SplitBar& bar : bars) {
    const auto row = static_cast<double>(labels.size());
    const Span y{row - kHalfHeight, row + kHalfHeight};
    const double length = quantity == Quantity::kShare ? 1 : bar.time_us;
    double at = 0;
    for (const auto& [part, ink, share] : parts_of(bar.split)) {
      if (share <= 0) continue;
      const std::string numbers =
          fmt::format("{}: {}, {}\n", part, format_share(share), format_time(share * bar.time_us));
      chart.boxes.push_back({{at, at + share * length},
                             y,
                             {ink},
                             bar.split ? format_share(share) : "",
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
