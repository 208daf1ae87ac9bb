#include "profiler/analysis/call_findings.hpp"

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/call/rules.hpp"

namespace gtune {

Finding CallFacts::finding(FindingId id, Cause cause, double saved_us) const {
  // Something always remains, even of a program that does nothing but what is to be removed.
  constexpr double kLargestGain = 1000;
  return {.id = id,
          .before_us = ledger.total_us,
          .after_us = std::clamp(ledger.total_us - saved_us, ledger.total_us / kLargestGain, ledger.total_us),
          .place = ledger[cause].where.place(trace, cause == Cause::kConversion)};
}

std::string CallFacts::share(double time_us) const { return format_share(time_us / ledger.total_us); }

void sort_by_gain(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, std::greater{}, &Finding::gain);
}

std::vector<Finding> ledger_findings(const CallFacts& facts) {
  std::vector<Finding> findings;
  if (facts.ledger.total_us <= 0) return findings;
  for (const auto rule : {judge_pageable_copies, judge_small_copies, judge_round_trips, judge_overlap,
                          judge_link, judge_page_faults, judge_allocations, judge_launches, judge_waits,
                          judge_host_work, judge_conversions}) {
    if (Verdict verdict = rule(facts); verdict && verdict->gain() >= kLeastGain)
      findings.push_back(std::move(*verdict));
  }
  if (facts.ledger.tracing_us >= (kLeastGain - 1) * facts.ledger.total_us) {
    for (Finding& finding : findings)
      finding.evidence.push_back({"added by tracing, and left out", facts.ledger.tracing_us,
                                  Unit::kMicroseconds, EvidenceSource::kLimits});
  }
  sort_by_gain(findings);
  return findings;
}

std::vector<Finding> call_findings(const Trace& trace, const Limits& limits) {
  const ProgramTrace program = as_program(trace);
  const LinkedTrace linked{program};
  return ledger_findings({linked, ledger_of(linked, {program.window}, limits), limits});
}

}  // namespace gtune
