// Rank statistics, which assume nothing about how times are distributed. Samples are sorted and above 0.
#pragma once

#include <optional>
#include <span>
#include <vector>

namespace gtune {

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

}  // namespace gtune
