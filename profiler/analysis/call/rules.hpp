// The whole-call rules. Each reads a ledger, and estimates what one change would leave of the time.
#pragma once

#include <optional>
#include <vector>

#include "db/records/device.hpp"
#include "db/records/finding.hpp"
#include "profiler/analysis/call/time_attribution.hpp"

namespace gtune {

struct CallFacts {
  const LinkedTrace& trace;
  const TimeAttribution& attribution;
  const Limits& limits;

  /// A finding that saves `saved_us`, placed where `cause` has the most. Its words are left to the rule.
  [[nodiscard]] Finding finding(FindingId id, Cause cause, double saved_us) const;
  /// "42%" of the whole.
  [[nodiscard]] std::string share(double time_us) const;
};

using Verdict = std::optional<Finding>;

Verdict judge_pageable_copies(const CallFacts& facts);
Verdict judge_small_copies(const CallFacts& facts);
Verdict judge_round_trips(const CallFacts& facts);
Verdict judge_overlap(const CallFacts& facts);
Verdict judge_link(const CallFacts& facts);
Verdict judge_page_faults(const CallFacts& facts);
/// `at-limit`, if the link is busy throughout at the rate that the GPU was measured to have.
Verdict judge_link_limit(const CallFacts& facts);

Verdict judge_allocations(const CallFacts& facts);
Verdict judge_launches(const CallFacts& facts);
Verdict judge_waits(const CallFacts& facts);
Verdict judge_host_work(const CallFacts& facts);
Verdict judge_conversions(const CallFacts& facts);

/// The verdicts that are worth showing, largest gain first.
[[nodiscard]] std::vector<Finding> attribution_findings(const CallFacts& facts);

void sort_by_speedup(std::vector<Finding>& findings);

}  // namespace gtune
