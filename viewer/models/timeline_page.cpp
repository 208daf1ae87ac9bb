#include <fmt/core.h>

#include "common/units.hpp"
#include "viewer/models/pages.hpp"
#include "viewer/models/timeline.hpp"

namespace gtune::viewer {

Content timeline_page(const SweepFocus& focus, const Picks& picks) {
  const SweepView& sweep = focus.sweep;
  if (!sweep.on_gpu()) return {.notes = {"This sweep tuned the CPU, which is not traced."}};
  if (focus.winner == nullptr) return {.notes = {"No configuration of this workload has passed."}};
  Content content;
  const auto add = [&](const char* who, const TrialBrief* trial) {
    const std::optional<Trace> trace = trial == nullptr ? std::nullopt : sweep.store().trace(trial->id);
    if (!trace) return false;
    std::string title = fmt::format("{}: one call takes {}, and {} when traced", who,
                                    format_time(trial->median_us), format_time(trace->duration_us()));
    if (trace->lost_records > 0) title += fmt::format("; {} records were lost", trace->lost_records);
    content.charts.push_back(chart_of(
        std::make_shared<Timeline>(timeline_of(*trace)), title,
        fmt::format("Trial {}: {}", static_cast<std::int64_t>(trial->id), sweep.config_text(*trial))));
    return true;
  };
  const TrialBrief* baseline = sweep.baseline_for(*focus.winner);
  add("Baseline", baseline);
  const bool wants_another = focus.selected != focus.winner && focus.selected != baseline;
  if (!wants_another || !add("Selected", focus.selected)) {
    add("Winner", focus.winner);
    if (wants_another)
      content.notes.emplace_back(
          "The selected trial has no trace: a sweep traces only the best trial in each memory mode.");
  }
  if (content.charts.empty()) {
    return {.notes = {sweep.run().finished
                          ? "Nothing here was traced. `gtune doctor` says whether CUPTI works."
                          : "A sweep traces its winners near its end."}};
  }
  if (content.charts.size() > 1 && content.pick(picks, "Time axes", {"separate", "shared"}) == "shared") {
    const double longest_us =
        std::max(content.charts[0].timeline->extent_us.high, content.charts[1].timeline->extent_us.high);
    for (Chart& chart : content.charts) chart.x.range = {0, longest_us};
  }
  return content;
}

}  // namespace gtune::viewer
