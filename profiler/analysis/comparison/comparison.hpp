// Two sets of winners, or two profiles, row by row. Ratios and verdicts say how B stands against A.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "db/records/run.hpp"
#include "db/records/trace.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {

// Rank statistics, which assume nothing about how times are distributed. Samples are sorted and above 0.

using SortedSamples = std::span<const double>;

/// Needs at least one sample.
double median_of_sorted(SortedSamples samples);

/// The two-sided p-value of the Wilcoxon-Mann-Whitney test. Exact for up to 60 samples in all, ties included,
/// and from the normal approximation beyond.
double rank_test(SortedSamples a, SortedSamples b);

struct RatioInterval {
  double low = 0;
  double high = 0;
};

/// The 95% confidence interval of b over a: the factors on `a` that the rank test would not reject.
/// Absent if the samples are too few for that confidence.
std::optional<RatioInterval> ratio_interval(SortedSamples a, SortedSamples b);

/// Holm's correction. Comparing its results with a level bounds the chance of even one false alarm by it.
std::vector<double> holm_corrected(const std::vector<double>& p_values);

enum class Change : std::uint8_t { kNoDifference, kFaster, kSlower };
constexpr auto names_of(Change /*tag*/) { return names("no difference", "faster", "slower"); }

/// What a reader should know about a row.
enum class Caveat : std::uint8_t {
  kSameTrial,
  kWithinNoise,  ///< Significant, but unchanged code varies as much between runs.
  kUnproven,     ///< Beyond that noise, but the samples cannot confirm it.
  kConfigDiffers,
  kCacheDiffers,
  kThrottlingDiffers,
  kClocksDiffer,
  kHostDiffers,
  kMachineMayDiffer,
  kLaunchDiffers,
  kSizeDiffers,
  kCountDiffers,
  kTemplateDiffers,
  kByTotal,
  kDataDiffers,
};
constexpr auto names_of(Caveat /*tag*/) {
  return names("same-trial", "within-noise", "unproven", "config-differs", "cache-differs",
               "throttling-differs", "clocks-differ", "host-differs", "machine-may-differ", "launch-differs",
               "size-differs", "count-differs", "template-differs", "by-total", "data-differs");
}

struct Difference {
  double a_us = 0;  ///< Medians, or with kByTotal totals.
  double b_us = 0;
  std::optional<RatioInterval> interval;
  std::optional<double> p_value;  ///< Corrected for the number of rows. Absent if there was nothing to test.
  double noise_us = 0;
  Change change = Change::kNoDifference;
  std::vector<Caveat> caveats;

  [[nodiscard]] double ratio() const { return b_us / a_us; }
};

struct WinnerRow {
  Winner a;
  Winner b;
  Difference difference;
};

struct WinnerComparison {
  std::vector<WinnerRow> rows;
  std::vector<Winner> only_in_a;
  std::vector<Winner> only_in_b;
};

/// Pairs winners by workload and caller's memory. Two devices face each other if each is the only one on its
/// side, or the only one of its kind, or if they are of one model.
WinnerComparison compare_winners(const std::vector<Winner>& a, const std::vector<Winner>& b);

/// A profile's launches of one kernel, or its copies of one kind.
struct EventGroup {
  Activity activity = Activity::kKernel;
  std::string name;
  std::vector<double> durations_us;  ///< Sorted.
  double total_us = 0;
  std::int64_t bytes = 0;
  std::vector<LaunchShape> launches;  ///< The distinct ones, sorted.
  bool in_steady_state = false;       ///< Any of its events.
};

/// By activity and name.
std::vector<EventGroup> event_groups(const Trace& trace, const Windows& steady);

/// Points into the groups that were compared.
struct EventRow {
  const EventGroup* a = nullptr;
  const EventGroup* b = nullptr;
  Difference difference;
};

/// Each list has the heaviest first.
struct EventComparison {
  std::vector<EventRow> rows;
  std::vector<const EventGroup*> only_in_a;
  std::vector<const EventGroup*> only_in_b;
  /// What neither side does in its steady state. These are in no other list.
  std::vector<const EventGroup*> set_up_in_a;
  std::vector<const EventGroup*> set_up_in_b;
};

/// Pairs by name; and then the instances of a kernel's template, if each side has just one left.
EventComparison compare_events(const std::vector<EventGroup>& a, const std::vector<EventGroup>& b);

template <class Row>
std::ptrdiff_t count_change(const std::vector<Row>& rows, Change change) {
  return std::ranges::count(rows, change, [](const Row& row) { return row.difference.change; });
}

/// Compares two totals. Each is a single sample, so only the noise threshold applies. Absent unless both are
/// above 0.
std::optional<Difference> compare_steady_states(const TimeBreakdown& a, const TimeBreakdown& b);

}  // namespace gtune
