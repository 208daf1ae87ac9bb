#include "profiler/analysis/call/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"

namespace gtune {

Finding CallFacts::finding(FindingId id, Cause cause, double saved_us) const {
  // Some time always remains, even if the program does nothing except the work that is to be removed.
  constexpr double kLargestSpeedup = 1000;
  return {.id = id,
          .before_us = attribution.total_us,
          .after_us = std::clamp(attribution.total_us - saved_us, attribution.total_us / kLargestSpeedup,
                                 attribution.total_us),
          .place = attribution[cause].where.place(trace, cause == Cause::kConversion)};
}

double CallFacts::at_hosts_pace(double saved_us, double launches_left) const {
  return std::min(saved_us,
                  attribution.total_us - attribution.launching_us * std::clamp(launches_left, 0.0, 1.0));
}

double CallFacts::hidden_without(Cause cause, double busy_us) const {
  // A loop has a wait at each end, and its first copy may lie outside it.
  constexpr std::int64_t kWaitsAroundLoop = 3;
  if (attribution[Cause::kSync].count > 0 || attribution.waits > attribution[cause].count + kWaitsAroundLoop)
    return 0;
  const double idle_us = attribution[Cause::kLaunch].exposed_us + attribution[Cause::kHost].exposed_us +
                         (cause == Cause::kAllocation ? 0 : attribution[Cause::kAllocation].exposed_us);
  // Calls that hold the host up only briefly cannot be why it falls behind.
  return std::min({busy_us, idle_us, attribution[cause].exposed_us});
}

double CallFacts::work_among(Cause cause) const {
  constexpr double kLongestStatementUs = 500;
  const CauseTime& work = attribution[Cause::kHost];
  const bool belongs = 4 * work.exposed_us < attribution[cause].exposed_us &&
                       work.exposed_us < kLongestStatementUs * static_cast<double>(work.count);
  return belongs ? work.exposed_us : 0;
}

std::string CallFacts::share(double time_us) const { return format_share(time_us / attribution.total_us); }

void sort_by_speedup(std::vector<Finding>& findings) {
  std::ranges::stable_sort(findings, std::greater{}, &Finding::speedup);
}

void add_tracing_evidence(Finding& finding, const TimeAttribution& attribution) {
  if (attribution.tracing_us < (kLeastSpeedup - 1) * attribution.total_us) return;
  finding.evidence.push_back({"added by tracing, and left out", attribution.tracing_us, Unit::kMicroseconds,
                              EvidenceSource::kPeaks});
}

std::vector<Finding> attribution_findings(const CallFacts& facts) {
  std::vector<Finding> findings;
  if (facts.attribution.total_us <= 0) return findings;
  for (const auto rule : {judge_pageable_copies, judge_small_copies, judge_round_trips, judge_overlap,
                          judge_transfers, judge_page_faults, judge_allocations, judge_launches, judge_waits,
                          judge_host_work, judge_conversions}) {
    if (Verdict verdict = rule(facts); verdict && verdict->speedup() >= kLeastSpeedup)
      findings.push_back(std::move(*verdict));
  }
  for (Finding& finding : findings) add_tracing_evidence(finding, facts.attribution);
  sort_by_speedup(findings);
  return findings;
}

Verdict judge_clocks(const ClockFacts& clocks, double kernel_us, double total_us) {
  if (clocks.reasons.empty() || clocks.mean_mhz <= 0 || clocks.top_mhz <= 0) return {};
  const std::string when =
      clocks.throttled_share ? " for " + format_share(*clocks.throttled_share) + " of the time" : "";
  return Finding{.id = FindingId::kThrottled,
                 .claim = fmt::format("The GPU throttled its clock ({}){}.", clocks.reasons, when),
                 .evidence = {{"mean clock", clocks.mean_mhz, Unit::kMegahertz, EvidenceSource::kClocks},
                              {"top clock", clocks.top_mhz, Unit::kMegahertz, EvidenceSource::kClocks}},
                 .advice = clocks.reasons.find("thermal") != std::string::npos
                               ? "Cool the GPU better."
                               : "Raise the GPU's power limit, if its supply allows that. nvidia-smi -q -d "
                                 "POWER shows the limit.",
                 .before_us = total_us,
                 .after_us = total_us - kernel_us * std::max(0.0, 1 - clocks.mean_mhz / clocks.top_mhz)};
}

Verdict judge_end_to_end_peak(const RooflineBound& bound, double total_us, const Peaks& peaks) {
  // The peak is the best of many copies, and a pipeline must also fill and drain.
  constexpr double kAtPeakShare = 0.75;
  const double share = bound.time_us / total_us;
  // Where the GPU shares the host's memory, the copies can be removed, so they set no limit.
  const bool is_avoidable = shares_memory(peaks) && bound.resource == carrier_of(peaks);
  if (share < kAtPeakShare || is_avoidable) return {};
  return Finding{
      .id = FindingId::kAtLimit,
      .claim = fmt::format(
          "The work reaches {} of the measured {} peak, so a better kernel or pipeline can save at most {}.",
          format_share(share), bound.resource, format_share(std::max(1 - share, 0.0))),
      .evidence = {bound_evidence(bound)},
      .advice = "Leave it as it is, or do less work: move fewer bytes, or use a narrower type.",
      .before_us = total_us,
      .after_us = total_us};
}

std::vector<Evidence> traffic_evidence(const char* things, const CauseTime& cause_time) {
  return {{things, static_cast<double>(cause_time.count)},
          {"moved", static_cast<double>(cause_time.bytes()), Unit::kBytes},
          {"time with no kernel running", cause_time.exposed_us, Unit::kMicroseconds}};
}

Evidence bound_evidence(const RooflineBound& bound) {
  return {bound.resource + " roofline bound", bound.time_us, Unit::kMicroseconds, EvidenceSource::kPeaks};
}

}  // namespace gtune
