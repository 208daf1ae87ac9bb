#include <fmt/core.h>

#include "viewer/models/breakdown_chart.hpp"
#include "viewer/models/pages.hpp"
#include "viewer/models/sweep_view.hpp"

namespace gtune::viewer {
namespace {

std::vector<BreakdownBar> across_modes(const SweepFocus& focus) {
  std::vector<BreakdownBar> bars;
  if (const TrialBrief* baseline = focus.sweep.baseline_for(*focus.winner))
    bars.push_back(bar_of(focus, "baseline", *baseline));
  for (const MemoryMode mode : every<MemoryMode>()) {
    if (const TrialBrief* best = focus.sweep.best_in(focus.workload, mode))
      bars.push_back(bar_of(focus, std::string{name(mode)}, *best));
  }
  return bars;
}

/// `aspect` is "batch" or "precision".
Chart across(const SweepFocus& focus, std::string_view aspect, MemoryMode mode) {
  std::vector<BreakdownBar> bars;
  for (const std::uint32_t workload : focus.sweep.workloads()) {
    const Workload& other = focus.sweep.index().workloads[workload];
    if (!alike_but_for(aspect, focus.work(), other)) continue;
    std::string label =
        aspect == "batch" ? fmt::format("batch {}", other.batch) : std::string{name(other.precision)};
    for (const auto& [setting, value] : other.settings) {
      if (!focus.work().settings.contains(setting)) label += ", " + brief(value);
    }
    if (const TrialBrief* best = focus.sweep.best_in(workload, mode))
      bars.push_back(bar_of(focus, label, *best));
  }
  return breakdown_chart(fmt::format("By {}, in {} memory", aspect, name(mode)), bars,
                         Quantity::kMicroseconds, "time per frame");
}

}  // namespace

Content transfers_page(const SweepFocus& focus) {
  if (!focus.sweep.on_gpu()) return {.notes = {"This sweep tuned the CPU, so nothing was copied to a GPU."}};
  if (focus.winner == nullptr) return {.notes = {"No configuration of this workload has passed."}};
  const std::vector<BreakdownBar> modes = across_modes(focus);
  const MemoryMode mode = (focus.sweep.is_own(*focus.selected) ? focus.selected : focus.winner)->memory;
  Content content{
      .charts = {breakdown_chart("By memory mode", modes, Quantity::kMicroseconds, "time per frame"),
                 breakdown_chart("By memory mode, as shares", modes, Quantity::kShare, "share of the call"),
                 across(focus, "batch", mode), across(focus, "precision", mode)}};
  std::erase_if(content.charts, [](const Chart& chart) { return chart.boxes.empty(); });
  content.notes.emplace_back(
      "Each bar is the best trial in its mode. Its length was measured without tracing, and its parts come "
      "from a traced call.");
  return content;
}

}  // namespace gtune::viewer
