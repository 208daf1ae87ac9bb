#include "tuner/search/rank_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "common/text.hpp"

namespace gtune {
namespace {

constexpr float kForWholeRange = 0.4F;
constexpr float kForDiffering = 0.15F;
/// Alignment and bank conflicts set such values apart from their neighbours.
constexpr float kForPowerOfTwo = 0.15F;

/// Floating-point numbers are stored as strings.
std::optional<double> number_in(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  const auto number = as_number<double>(std::get<std::string>(value));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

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

Similarity::Similarity(std::span<const Config> points) : size_{points.size()} {
  std::map<std::string, std::map<Value, std::uint32_t>> parameters;
  for (const Config& point : points) {
    for (const auto& [parameter, value] : point) parameters[parameter].try_emplace(value);
  }
  for (auto& [parameter, values] : parameters) {
    std::vector<double> numbers;
    for (const auto& [value, level] : values) {
      if (const auto number = number_in(value)) numbers.push_back(*number);
    }
    std::ranges::sort(numbers);
    // The first level is that of the variants which lack the parameter.
    Dimension dimension{{Level{}}};
    for (auto& [value, level] : values) {
      level = static_cast<std::uint32_t>(dimension.levels.size());
      const std::optional<double> number = number_in(value);
      const auto rank = std::ranges::lower_bound(numbers, number.value_or(0)) - numbers.begin();
      const auto* integer = std::get_if<std::int64_t>(&value);
      dimension.levels.push_back(
          {static_cast<float>(rank) / std::max(static_cast<float>(numbers.size()) - 1, 1.0F),
           number.has_value(),
           integer != nullptr && std::has_single_bit(static_cast<std::uint64_t>(*integer))});
    }
    for (const Config& point : points) {
      const auto found = point.find(parameter);
      dimension.level_of.push_back(found == point.end() ? 0 : values.at(found->second));
    }
    if (std::ranges::count(dimension.level_of, dimension.level_of.front()) < std::ssize(points))
      dimensions_.push_back(std::move(dimension));
  }
}

float Similarity::distance(const Level& a, const Level& b) {
  if (&a == &b) return 0;
  if (!a.is_number || !b.is_number) return kForDiffering + kForWholeRange;
  return kForDiffering + kForWholeRange * std::abs(a.place - b.place) +
         (a.is_power_of_two != b.is_power_of_two ? kForPowerOfTwo : 0);
}

std::vector<float> Similarity::to_all(std::size_t point) const {
  std::vector<float> similarities(size_, 1);
  std::vector<float> factors;
  for (const auto& [levels, level_of] : dimensions_) {
    factors.clear();
    for (const Level& level : levels) factors.push_back(std::exp(-distance(level, levels[level_of[point]])));
    for (std::size_t i = 0; i < size_; ++i) similarities[i] *= factors[level_of[i]];
  }
  return similarities;
}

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
