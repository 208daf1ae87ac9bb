// The rules for time that is lost outside the kernels. Each holds one finding's threshold, and estimates the
// time after one change. `gtune profile` applies them to a program's steady state, and `gtune explain` to a
// trial's call.
#pragma once

#include <optional>
#include <vector>

#include "db/records/device.hpp"
#include "db/records/finding.hpp"
#include "profiler/analysis/call/time_attribution.hpp"
#include "profiler/analysis/roofline.hpp"

namespace gtune {

struct CallFacts {
  const LinkedTrace& trace;
  const TimeAttribution& attribution;
  const Peaks& peaks;
  /// How many times in a row the attributed work runs. Thresholds on counts apply to all the repeats
  /// together.
  std::int64_t repeats = 1;

  /// A finding that saves `saved_us`, located where `cause` costs the most. The rule adds the text.
  [[nodiscard]] Finding finding(FindingId id, Cause cause, double saved_us) const;
  /// The most that a change can save before the host's launches set the pace, if this share of them remains.
  [[nodiscard]] double at_hosts_pace(double saved_us, double launches_left = 1) const;
  /// Without the calls of this cause, which hold it up, the host runs ahead. Its launches and its own work
  /// then hide behind the `busy_us` of the GPU's work, unless the loop has other waits.
  [[nodiscard]] double hidden_without(Cause cause, double busy_us) const;
  /// The host's own work, if it comes only in short periods that belong to a loop of this cause's calls.
  [[nodiscard]] double work_among(Cause cause) const;
  /// "42%" of the whole.
  [[nodiscard]] std::string share(double time_us) const;
};

/// Absent if the rule's threshold is not met. The speedup may still be too small to show.
using Verdict = std::optional<Finding>;
using CallRule = Verdict (*)(const CallFacts&);

Verdict judge_pageable_copies(const CallFacts& facts);
Verdict judge_small_copies(const CallFacts& facts);
Verdict judge_round_trips(const CallFacts& facts);
Verdict judge_overlap(const CallFacts& facts);
Verdict judge_transfers(const CallFacts& facts);
Verdict judge_page_faults(const CallFacts& facts);
/// `at-limit`, if the transfers run close to their measured peak throughout.
Verdict judge_transfer_peak(const CallFacts& facts);

Verdict judge_allocations(const CallFacts& facts);
Verdict judge_launches(const CallFacts& facts);
Verdict judge_waits(const CallFacts& facts);
Verdict judge_host_work(const CallFacts& facts);
Verdict judge_conversions(const CallFacts& facts);

struct ClockFacts {
  std::string reasons;  ///< Why the GPU throttled; empty if it did not.
  double mean_mhz = 0;
  double top_mhz = 0;
  std::optional<double> throttled_share;  ///< Of the time. Absent if the clock was read only once.
};

/// `throttled`. The estimate assumes that the kernels scale with the clock, so it is an upper bound.
Verdict judge_clocks(const ClockFacts& clocks, double kernel_us, double total_us);

/// `at-limit`, if work that includes its copies comes close to its roofline bound.
Verdict judge_end_to_end_peak(const RooflineBound& bound, double total_us, const Peaks& peaks);

Evidence bound_evidence(const RooflineBound& bound);
std::vector<Evidence> traffic_evidence(const char* things, const CauseTime& cause_time);

/// States the time that tracing added, if that is enough to matter.
void add_tracing_evidence(Finding& finding, const TimeAttribution& attribution);

/// The findings that are worth showing, largest speedup first.
[[nodiscard]] std::vector<Finding> attribution_findings(const CallFacts& facts);

void sort_by_speedup(std::vector<Finding>& findings);

}  // namespace gtune
