#include "profiler/analysis/program/program_findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/program/phases.hpp"
#include "profiler/analysis/program/program_rules.hpp"
#include "profiler/analysis/time_breakdown.hpp"

namespace gtune {
namespace {

constexpr double kClearSpeedup = 1.15;

bool has_clear_speedup(const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings,
                             [](const Finding& finding) { return finding.speedup() >= kClearSpeedup; });
}

ClockFacts clock_facts_of(const TracedGpu& gpu, const Windows& steady) {
  const double top_mhz = gpu.top_clock_mhz.value_or(0);
  double sum_mhz = 0;
  int samples = 0;
  int throttled = 0;
  std::string reasons;
  for (const auto& [time_ns, conditions] : gpu.clocks) {
    if (!conditions.sm_clock_mhz || overlap_ns(steady, {time_ns, time_ns + 1}) == 0) continue;
    ++samples;
    // An idle GPU also lowers its clock, but that costs no time.
    const std::string why = conditions.throttling.value_or("");
    sum_mhz += why.empty() ? top_mhz : *conditions.sm_clock_mhz;
    if (why.empty()) continue;
    ++throttled;
    reasons = why;
  }
  if (throttled == 0) return {};
  return {reasons, sum_mhz / samples, top_mhz, static_cast<double>(throttled) / samples};
}

/// If the loop offers little speedup, the copies before and after it may offer more.
void add_findings_outside_loop(const LinkedTrace& trace, const Phases& phases, const Peaks& peaks,
                               std::vector<Finding>& findings) {
  constexpr double kLeastOutside = 1.5;
  if (!phases.has_loop || has_clear_speedup(findings)) return;
  const TimeAttribution attribution = time_attribution_of(trace, phases.all_work, peaks);
  if (attribution.total_us <= 0) return;
  for (const auto rule : {judge_pageable_copies, judge_small_copies, judge_page_faults}) {
    Verdict verdict = rule({trace, attribution, peaks});
    if (!verdict || verdict->speedup() < kLeastOutside ||
        std::ranges::count(findings, verdict->id, &Finding::id) > 0)
      continue;
    verdict->claim += " This happens outside the loop, so these times cover all of the program's GPU work.";
    findings.push_back(std::move(*verdict));
  }
}

/// Each replaces the findings that are only its symptoms.
void add_findings_across_kernels(const CallFacts& facts, const Windows& steady, const CounterReport* counters,
                                 std::vector<Finding>& findings) {
  using enum FindingId;
  const auto add = [&](Verdict verdict, std::initializer_list<FindingId> symptoms) {
    if (!verdict || verdict->speedup() < kLeastSpeedup) return;
    const bool is_main_cause = verdict->speedup() >= kClearSpeedup;
    std::erase_if(findings, [&](const Finding& finding) {
      return is_main_cause && std::ranges::count(symptoms, finding.id) > 0;
    });
    findings.push_back(std::move(*verdict));
  };
  add(judge_default_stream(facts, steady, counters), {kNoOverlap, kTransferBound, kSmallGrid, kAtLimit});
  // A chain that only adds conversions to one kernel is better described by those.
  constexpr double kMuchMore = 1.15;
  const Verdict fusion = judge_fusion(facts, steady);
  const auto conversions = std::ranges::find(findings, kConversionKernels, &Finding::id);
  if (!fusion || conversions == findings.end() || fusion->speedup() > kMuchMore * conversions->speedup() ||
      fusion->speedup() * kMuchMore < conversions->speedup())
    add(fusion, {kAtLimit});
  add(judge_attention(facts, steady), {kAtLimit});
  add(judge_batching(facts, steady), {kLaunchBound, kSmallGrid});
}

/// Adds the notes that a reader needs to interpret the figures.
void add_notes(const Phases& phases, const TimeAttribution& attribution, ProgramAnalysis& analysis) {
  constexpr double kNotable = 0.1;
  if (in_us(phases.autotuning_ns) >= kNotable * attribution.total_us) {
    analysis.notes.push_back(fmt::format(
        "Before its loop the program warms up or tries out kernels for {}. That time counts as start-up.",
        format_time(in_us(phases.autotuning_ns))));
  }
  if (attribution.unrecorded_us >= kNotable * attribution.total_us) {
    analysis.notes.push_back(fmt::format(
        "For {} of the time the program waits for work that was not recorded, such as a host function or "
        "another process's kernels. The time breakdown shows that as idle time or as time in CUDA calls.",
        format_share(attribution.unrecorded_us / attribution.total_us)));
  }
  if (std::ranges::count_if(analysis.totals.gpu_us, [](double busy_us) { return busy_us > 0; }) > 1) {
    analysis.notes.emplace_back(
        "The GPUs are judged as one device, which is busy whenever any of them is. A GPU that is idle while "
        "another works therefore gives no finding. Compare each GPU's time in kernels and copies.");
  }
}

}  // namespace

ProgramAnalysis analyse_program(const Trace& trace, const std::vector<Peaks>& peaks,
                                const CounterReport* counters, std::string_view program) {
  const LinkedTrace linked{trace};
  const Phases phases = phases_of(linked);
  ProgramAnalysis analysis{phases.has_loop, time_breakdown_of(trace, phases.start_up),
                           time_breakdown_of(trace, phases.wind_down), totals_of(linked)};
  analysis.steady_windows = phases.steady;
  if (duration_ns(phases.steady) == 0 || trace.gpus.empty()) return analysis;

  Explanation& steady = analysis.steady;
  steady.breakdown = time_breakdown_of(trace, phases.steady);
  const std::vector<double>& gpu_us = analysis.totals.gpu_us;
  const auto busiest = static_cast<std::size_t>(std::ranges::max_element(gpu_us) - gpu_us.begin());
  const TimeAttribution attribution = time_attribution_of(linked, phases.steady, peaks.at(busiest));
  const CallFacts facts{linked, attribution, peaks.at(busiest)};
  steady.findings = attribution_findings(facts);
  add_notes(phases, attribution, analysis);
  if (Verdict clocks = judge_clocks(clock_facts_of(trace.gpus[busiest], phases.steady),
                                    attribution.compute_us(), attribution.total_us);
      clocks && clocks->speedup() >= kLeastSpeedup)
    steady.findings.push_back(std::move(*clocks));

  Verdict at_peak = judge_transfer_peak(facts);
  const bool has_counted_kernels = counters != nullptr && !counters->kernels.empty();
  constexpr double kNearlyAll = 0.9;
  const JudgedKernels kernels = !at_peak || has_counted_kernels
                                    ? add_kernel_findings(facts, phases.steady, peaks, counters, analysis)
                                    : JudgedKernels{};
  if (kernels.at_limit_us >= kNearlyAll * attribution.total_us) {
    std::erase_if(steady.findings, [](const Finding& finding) {
      return finding.id != FindingId::kAtLimit && finding.id != FindingId::kThrottled;
    });
    steady.unjudged.clear();
  }
  if (at_peak) steady.findings.push_back(std::move(*at_peak));
  add_findings_across_kernels(facts, phases.steady, counters, steady.findings);
  if (!has_clear_speedup(steady.findings) &&
      kernels.library_us - kernels.at_limit_us >= attribution.total_us / 2) {
    steady.unjudged.push_back(
        fmt::format("the insides of libraries' kernels, which take {} of the time. They change only with the "
                    "types, sizes and layouts that you give them.",
                    facts.share(kernels.library_us)));
  }
  add_findings_outside_loop(linked, phases, facts.peaks, steady.findings);
  sort_by_speedup(steady.findings);
  for (Finding& finding : steady.findings) adapt_advice(trace, program, finding);

  if (facts.peaks.empty()) {
    steady.unjudged.emplace_back(
        "pageable-copies, small-copies and page-faults. They need the GPU's measured peaks. Any `gtune "
        "sweep` on this GPU measures them.");
  }
  if (!trace.paging_recorded) {
    steady.unjudged.emplace_back(
        "page-faults. This system does not record the paging of managed memory, so paging stalls count as "
        "compute time.");
  }
  return analysis;
}

}  // namespace gtune
