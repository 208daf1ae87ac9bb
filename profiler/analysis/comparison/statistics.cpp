#include "profiler/analysis/comparison/comparison.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace gtune {
namespace {

constexpr std::size_t kMostExactSamples = 60;

/// Calls `visit` with each distinct value's rank and how often each side has it. Tied values share their mean
/// rank, so ranks are doubled to stay whole.
template <class Visit>
void for_each_rank(SortedSamples a, SortedSamples b, const Visit& visit) {
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    const double value = j == b.size() || (i < a.size() && a[i] < b[j]) ? a[i] : b[j];
    const std::size_t first_a = i;
    const std::size_t first_b = j;
    while (i < a.size() && a[i] == value) ++i;
    while (j < b.size() && b[j] == value) ++j;
    visit(first_a + first_b + 1 + i + j, i - first_a, j - first_b);
  }
}

/// The chance of each sum of `drawn` of the ranks, drawn at random.
std::vector<double> chances_of_sums(const std::vector<std::size_t>& ranks, std::size_t drawn) {
  const std::size_t sums = drawn * ranks.back() + 1;
  std::vector<std::vector<double>> ways(drawn + 1, std::vector<double>(sums));
  ways[0][0] = 1;
  for (const std::size_t rank : ranks) {
    for (std::size_t count = drawn; count > 0; --count) {
      for (std::size_t sum = rank; sum <= count * rank; ++sum)
        ways[count][sum] += ways[count - 1][sum - rank];
    }
  }
  std::vector<double>& chances = ways[drawn];
  const double all_ways = std::accumulate(chances.begin(), chances.end(), 0.0);
  for (double& chance : chances) chance /= all_ways;
  return std::move(chances);
}

double exact_tail(SortedSamples a, SortedSamples b) {
  std::vector<std::size_t> ranks;
  std::size_t sum_of_a = 0;
  for_each_rank(a, b, [&](std::size_t rank, std::size_t in_a, std::size_t in_b) {
    ranks.insert(ranks.end(), in_a + in_b, rank);
    sum_of_a += rank * in_a;
  });
  const std::vector<double> chances = chances_of_sums(ranks, a.size());
  const auto seen = chances.begin() + static_cast<std::ptrdiff_t>(sum_of_a);
  return std::min(std::accumulate(chances.begin(), seen + 1, 0.0), std::accumulate(seen, chances.end(), 0.0));
}

double approximate_tail(SortedSamples a, SortedSamples b) {
  const auto all = static_cast<double>(a.size() + b.size());
  double shift = 0;  // The distance of the first side's rank sum from its mean.
  double squares = 0;
  for_each_rank(a, b, [&](std::size_t rank, std::size_t in_a, std::size_t in_b) {
    const double from_middle = (static_cast<double>(rank) - all - 1) / 2;
    shift += from_middle * static_cast<double>(in_a);
    squares += from_middle * from_middle * static_cast<double>(in_a + in_b);
  });
  if (squares == 0) return 1;
  const double deviation = std::sqrt(static_cast<double>(a.size() * b.size()) / all / (all - 1) * squares);
  return std::erfc((std::abs(shift) - 0.5) / deviation / std::numbers::sqrt2) / 2;
}

/// How many of the pairs' ratios lie at or beyond each end of the interval.
std::size_t pairs_in_a_tail(std::size_t in_a, std::size_t in_b) {
  if (in_a + in_b > kMostExactSamples) {
    constexpr double kNormalQuantile = 1.959964;
    const auto pairs = static_cast<double>(in_a * in_b);
    const double deviation = std::sqrt(pairs * static_cast<double>(in_a + in_b + 1) / 12);
    return static_cast<std::size_t>(std::max(0.0, pairs / 2 - kNormalQuantile * deviation + 0.5));
  }
  std::vector<std::size_t> ranks(in_a + in_b);
  std::iota(ranks.begin(), ranks.end(), 1);
  const std::vector<double> chances = chances_of_sums(ranks, in_a);
  const std::size_t least_sum = in_a * (in_a + 1) / 2;
  std::size_t count = 0;
  for (double tail = chances[least_sum]; tail <= 0.025;) tail += chances[least_sum + ++count];
  return count;
}

/// The nth smallest ratio of a sample of `b` to one of `a`, by bisection, as there may be trillions.
double nth_ratio(SortedSamples a, SortedSamples b, std::size_t nth) {
  const auto pairs_up_to = [&](double ratio) {
    std::size_t pairs = 0;
    std::size_t within = 0;
    for (const double sample : a) {
      while (within < b.size() && b[within] <= ratio * sample) ++within;
      pairs += within;
    }
    return pairs;
  };
  double low = std::log(b.front()) - std::log(a.back());
  double high = std::log(b.back()) - std::log(a.front());
  while (high - low > 1e-7) {
    const double middle = (low + high) / 2;
    (pairs_up_to(std::exp(middle)) >= nth ? high : low) = middle;
  }
  return std::exp(high);
}

}  // namespace

double median_of_sorted(SortedSamples samples) {
  return std::midpoint(samples[(samples.size() - 1) / 2], samples[samples.size() / 2]);
}

double rank_test(SortedSamples a, SortedSamples b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a.empty()) return 1;
  return std::min(1.0,
                  2 * (a.size() + b.size() <= kMostExactSamples ? exact_tail(a, b) : approximate_tail(a, b)));
}

std::optional<RatioInterval> ratio_interval(SortedSamples a, SortedSamples b) {
  if (a.empty() || b.empty()) return std::nullopt;
  const std::size_t tail = pairs_in_a_tail(a.size(), b.size());
  if (tail == 0) return std::nullopt;
  return RatioInterval{nth_ratio(a, b, tail), nth_ratio(a, b, a.size() * b.size() + 1 - tail)};
}

std::vector<double> holm_corrected(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> corrected(p_values.size());
  auto remaining = static_cast<double>(p_values.size());
  double highest = 0;
  for (const std::size_t i : order) {
    highest = std::max(highest, std::min(1.0, remaining-- * p_values[i]));
    corrected[i] = highest;
  }
  return corrected;
}

}  // namespace gtune
