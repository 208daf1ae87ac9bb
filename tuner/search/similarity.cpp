#include "tuner/search/similarity.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace gtune {
namespace {

constexpr float kForWholeRange = 0.4F;
constexpr float kForDiffering = 0.15F;
/// Alignment and bank conflicts set such values apart from their neighbours.
constexpr float kForPowerOfTwo = 0.15F;

/// Floating-point numbers are stored as strings.
std::optional<double> number_in(const Value& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  const auto& text = std::get<std::string>(value);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() && std::isfinite(number)
             ? std::optional{number}
             : std::nullopt;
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

}  // namespace gtune
