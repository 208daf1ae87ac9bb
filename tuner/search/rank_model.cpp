#include "tuner/search/rank_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gtune {
namespace {

constexpr float kNoise = 0.02F;

double normal_share_below(double score) { return std::erfc(-score / std::numbers::sqrt2) / 2; }

double normal_score(double share) {
  double low = -8;
  double high = 8;
  for (int step = 0; step < 24; ++step)
    (normal_share_below((low + high) / 2) < share ? low : high) = (low + high) / 2;
  return (low + high) / 2;
}

/// Equal times, such as those of failures, share their mean rank.
std::vector<float> scores_of(std::span<const double> times_us) {
  std::vector<double> sorted(times_us.begin(), times_us.end());
  std::ranges::sort(sorted);
  std::vector<float> scores;
  for (const double time_us : times_us) {
    const auto equal = std::ranges::equal_range(sorted, time_us);
    const double rank =
        static_cast<double>(equal.begin() - sorted.begin()) + static_cast<double>(equal.size()) / 2;
    scores.push_back(static_cast<float>(normal_score(rank / static_cast<double>(sorted.size()))));
  }
  return scores;
}

void add_multiple(std::vector<float>& sums, float factor, const std::vector<float>& row) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * row[i];
}

}  // namespace

RankModel::RankModel(std::span<const Config> points) : similarity_{points}, variances_(points.size(), 1) {}

void RankModel::add(std::size_t point) {
  std::vector<float> row = similarity_.to_all(point);
  for (const std::vector<float>& earlier : rows_) add_multiple(row, -earlier[point], earlier);
  const float pivot = std::sqrt(std::max(variances_[point], 0.0F) + kNoise);
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] /= pivot;
    variances_[i] -= row[i] * row[i];
  }
  points_.push_back(point);
  pivots_.push_back(pivot);
  rows_.push_back(std::move(row));
}

std::vector<float> RankModel::promise(std::span<const double> times_us) const {
  const std::vector<float> scores = scores_of(times_us);
  std::vector<float> means(similarity_.size());
  for (std::size_t i = 0; i < scores.size(); ++i)
    add_multiple(means, (scores[i] - means[points_[i]]) / pivots_[i], rows_[i]);

  const float best = scores.empty() ? 0 : std::ranges::min(scores);
  constexpr float kDensityAtZero = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
  std::vector<float> promises(means.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    const float spread = std::sqrt(std::max(variances_[i], 1e-6F));
    const float gap = (best - means[i]) / spread;
    promises[i] = spread * (gap * std::erfc(-gap / std::numbers::sqrt2_v<float>) / 2 +
                            kDensityAtZero * std::exp(-gap * gap / 2));
  }
  return promises;
}

}  // namespace gtune
