#include <fmt/core.h>

#include "common/units.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/explain_trial.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

std::string way_of(const SweepView& sweep, const TrialBrief& trial) {
  if (sweep.is_on_cpu(trial)) {
    Config config = kernel_part(sweep.index().config_of(trial));
    config.erase("variant");
    return "the CPU with " + to_text(config);
  }
  return sweep.variant_of(trial) + (trial.memory == MemoryMode::kDevice
                                        ? ", with the data on the GPU"
                                        : fmt::format(", end to end in {} memory", name(trial.memory)));
}

std::string headline_of(const SweepFocus& focus) {
  const SweepView& sweep = focus.sweep;
  const TrialBrief& winner = *focus.winner;
  if (!sweep.may_win(winner)) {
    const RunOptions& options = sweep.run().run.options;
    std::string bounds;
    if (options.max_error) bounds += " --max-error " + *options.max_error;
    if (options.max_latency) bounds += " --max-latency " + *options.max_latency;
    if (options.max_memory) bounds += " --max-memory " + *options.max_memory;
    return "No winner: nothing meets" + (bounds.empty() ? " the sweep's bounds" : bounds);
  }
  if (!sweep.has_role(winner, Role::kWinner)) return "Fastest so far: " + way_of(sweep, winner);
  const TrialBrief* cpu = sweep.cpu_winner(focus.workload);
  if (cpu != nullptr && cpu->median_us < winner.median_us)
    return "The CPU is fastest. The GPU's best: " + way_of(sweep, winner);
  return (sweep.run().run.objective == Objective::kEnergy ? "Least energy: " : "Fastest: ") +
         way_of(sweep, winner);
}

std::vector<Figure> figures_of(const SweepView& sweep, const TrialBrief& winner,
                               const TrialRecords& records) {
  const double frame_us = sweep.frame_us(winner);
  std::vector<Figure> figures{
      {format_time(frame_us), fmt::format("a frame, or\n{} frames a second", format_number(1e6 / frame_us))}};
  if (is_whole_program(sweep.workload_of(winner)))
    figures = {{format_time(frame_us), "in kernels,\nin a run of the program"}};
  const auto against = [&](const TrialBrief* other, const char* what) {
    if (other == nullptr) return;
    figures.push_back(
        {format_speedup(other->median_us / winner.median_us),
         fmt::format("as fast as {},\nwhich takes {}", what, format_time(sweep.frame_us(*other)))});
  };
  against(sweep.baseline_for(winner), "the baseline");
  against(sweep.cpu_winner(winner.workload), "the tuned CPU");
  if (const auto bound = roofline_bound(records.subject.trial, records.device, records.peaks))
    figures.push_back(
        {format_share(bound->time_us / winner.median_us), fmt::format("of the {} peak", bound->resource)});
  return figures;
}

TextTable winners_by_memory(const SweepFocus& focus) {
  constexpr std::array kPlaces{"on the GPU", "in ordinary memory", "in pinned memory", "in managed memory"};
  const SweepView& sweep = focus.sweep;
  TextTable table{"The fastest way, by where your data is", "lrl", {"Your data is", "Per frame", "Use"}};
  for (const CallerMemory memory : every<CallerMemory>()) {
    const TrialBrief* best = sweep.best_for(focus.workload, memory);
    if (best == nullptr) continue;
    table.rows.push_back(
        {kPlaces.at(static_cast<std::size_t>(memory)), format_time(sweep.frame_us(*best)),
         sweep.variant_of(*best) +
             (memory == CallerMemory::kDevice ? "" : ", " + std::string{name(best->memory)})});
  }
  if (const TrialBrief* cpu = sweep.cpu_winner(focus.workload))
    table.rows.push_back({"left to the CPU", format_time(sweep.frame_us(*cpu)), sweep.variant_of(*cpu)});
  return table;
}

Chart winner_against_baseline(const SweepFocus& focus) {
  std::vector<BreakdownBar> bars;
  const auto add = [&](const char* who, const TrialBrief* trial) {
    if (trial == nullptr) return;
    bars.push_back(
        bar_of(focus, fmt::format("{}\n{}", who, format_time(focus.sweep.frame_us(*trial))), *trial));
    bars.back().target.selected = false;
  };
  add("baseline", focus.sweep.baseline_for(*focus.winner));
  add(focus.sweep.has_role(*focus.winner, Role::kWinner) ? "winner" : "fastest", focus.winner);
  const bool is_traced = bars.back().breakdown.has_value();
  return is_traced
             ? breakdown_chart("Where the time goes", bars, Quantity::kShare, "share of the call")
             : breakdown_chart("Before and after tuning", bars, Quantity::kMicroseconds, "time per frame");
}

/// Copies usually hide the kernel, which matters again once the data stays on the GPU.
void add_kernel_findings(Summary& summary, const SweepFocus& focus) {
  const SweepView& sweep = focus.sweep;
  const TrialBrief* kernel = sweep.best_for(focus.workload, CallerMemory::kDevice);
  if (kernel == nullptr || focus.winner->memory == MemoryMode::kDevice) return;
  summary.kernel_title = fmt::format("With the data on the GPU: {}, {} a frame", sweep.variant_of(*kernel),
                                     format_time(sweep.frame_us(*kernel)));
  summary.kernel_findings = cards_of(explain_trial(sweep.records_of(*kernel)), kernel->id, true);
  if (summary.kernel_findings.size() > 1) summary.kernel_findings.resize(1);
}

}  // namespace

Content summary_page(const SweepFocus& focus) {
  const SweepView& sweep = focus.sweep;
  const StoredRun& run = sweep.run();
  const std::string subject =
      fmt::format("{} {} on {}", run.run.family, shape_text(focus.work()), run.run.device.name);
  Content content;
  if (!run.finished)
    content.notes.emplace_back("This sweep is under way, or was interrupted. The same command resumes it.");
  if (focus.winner == nullptr) {
    content.summary = {run.finished ? "No configuration passed" : "No configuration has passed yet", subject};
    content.notes.emplace_back("The trials page has the cause of each failure.");
    return content;
  }
  const TrialBrief& winner = *focus.winner;
  const TrialRecords records = sweep.records_of(winner);
  const Explanation explanation = explain_trial(records);
  content.summary = {headline_of(focus), subject + "\n" + sweep.config_text(winner),
                     figures_of(sweep, winner, records), cards_of(explanation, winner.id, sweep.on_gpu())};
  // Until the sweep has chosen, being the fastest of its trials says little.
  if (!sweep.has_role(winner, Role::kWinner))
    std::erase_if(content.summary->findings,
                  [](const FindingCard& card) { return card.id == FindingId::kAtLimit; });
  if (focus.work().batch > 1)
    content.summary->findings_title += fmt::format(" (times for {} frames)", focus.work().batch);
  add_kernel_findings(*content.summary, focus);
  if (Chart chart = winner_against_baseline(focus); chart.boxes.size() > 1)
    content.charts.push_back(std::move(chart));
  if (TextTable table = winners_by_memory(focus); sweep.on_gpu() && !table.rows.empty())
    content.tables.push_back(std::move(table));
  if (const auto joules = sweep.store().energy(winner.id)) {
    content.notes.push_back(fmt::format("The whole GPU uses {} a frame.",
                                        format_energy(*joules / static_cast<double>(focus.work().batch))));
  }
  content.summary->is_all_judged = explanation.unjudged.empty();
  for (const std::string& gap : explanation.unjudged) content.notes.push_back("Not judged: " + gap);
  return content;
}

}  // namespace gtune::viewer
