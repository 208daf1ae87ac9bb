#include "profiler/analysis/call_findings.hpp"

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/call/rules.hpp"

namespace gtune {

Finding CallFacts::finding(FindingId id, Cause cause, double saved_us) const {
  // Something always remains, even of a program that does nothing but what is to be removed.
  constexpr double kLargestGain = 1000;
  return {.id = id,
          .before_us = attribution.total_us,
          .after_us = std::clamp(attribution.total_us - saved_us, attribution.total_us / kLargestGain,
                                 attribution.total_us),
          .place = attribution[cause].where.place(trace, cause == Cause::kConversion)};
}

std::string CallFacts::share(double time_us) const { return format_share(time_us / attribution.total_us); }

void sort_by_speedup(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, std::greater{}, &Finding::gain);
}

std::vector<Finding> attribution_findings(const CallFacts& facts) {
  std::vector<Finding> findings;
  if (facts.attribution.total_us <= 0) return findings;
  for (const auto rule : {judge_pageable_copies, judge_small_copies, judge_round_trips, judge_overlap,
                          judge_link, judge_page_faults, judge_allocations, judge_launches, judge_waits,
                          judge_host_work, judge_conversions}) {
    if (Verdict verdict = rule(facts); verdict && verdict->gain() >= kLeastSpeedup)
      findings.push_back(std::move(*verdict));
  }
  if (facts.attribution.tracing_us >= (kLeastSpeedup - 1) * facts.attribution.total_us) {
    for (Finding& finding : findings)
      finding.evidence.push_back({"added by tracing, and left out", facts.attribution.tracing_us,
                                  Unit::kMicroseconds, EvidenceSource::kLimits});
  }
  sort_by_speedup(findings);
  return findings;
}

std::vector<Finding> call_findings(const Trace& trace, const Limits& limits) {
  const ProgramTrace program = as_program(trace);
  const LinkedTrace linked{program};
  return attribution_findings({linked, time_attribution_of(linked, {program.window}, limits), limits});
}

}  // namespace gtune
