#include "tuner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace gtune {
namespace {

constexpr std::size_t kRandomStarts = 10;
constexpr std::size_t kMostModelled = 512;

/// Interleaves the variants, so that even a small budget compares them all. Returns the number of variants.
std::size_t let_variants_take_turns(std::vector<Config>& points) {
  std::map<Value, int> seen;
  std::multimap<int, Config> by_turn;
  for (Config& config : points) {
    const int turn = seen[config.contains("variant") ? config.at("variant") : Value{}]++;
    by_turn.emplace(turn, std::move(config));
  }
  points.clear();
  for (auto& [turn, config] : by_turn) points.push_back(std::move(config));
  return seen.size();
}

}  // namespace

std::size_t proposals_ahead(const Budget& budget) {
  return static_cast<std::size_t>(std::clamp<std::int64_t>(budget.configs.value_or(200) / 25, 2, 16));
}

Search::Search(std::vector<Config> valid, const SearchPlan& plan)
    : points_{std::move(valid)},
      size_{std::min(points_.size(),
                     static_cast<std::size_t>(plan.budget.configs.value_or(std::ssize(points_))))},
      ahead_{std::max<std::size_t>(plan.ahead, 1)},
      is_taken_(points_.size()),
      times_us_(points_.size()) {
  const bool is_guided = plan.strategy == Strategy::kAuto && (plan.budget.seconds || size_ < points_.size());
  if (is_guided || plan.strategy == Strategy::kRandom)
    std::ranges::shuffle(points_, std::mt19937_64{plan.seed});
  if (!is_guided) {
    order_.resize(size_);
    std::iota(order_.begin(), order_.end(), 0);
    return;
  }
  const std::size_t variants = let_variants_take_turns(points_);
  unguided_ = std::max(kRandomStarts, variants);
  // The starting points follow one point of each variant, which matters more with a small budget.
  auto next = points_.begin() + static_cast<std::ptrdiff_t>(variants > 1 ? variants : 0);
  for (const Config& start : plan.starts) {
    const auto found = std::find(next, points_.end(), start);
    if (found != points_.end()) std::rotate(next++, found, found + 1);
  }
  unguided_ = std::max(unguided_, static_cast<std::size_t>(next - points_.begin()));
  model_.emplace(std::span{points_}.first(std::min<std::size_t>(points_.size(), kMostCandidates)));
}

const Config* Search::propose() {
  if (proposed_ == size_) return nullptr;
  if (proposed_ == order_.size()) {
    // Using a fixed lag, instead of all times reported so far, makes the proposals repeatable.
    const std::size_t known =
        proposed_ < unguided_ ? 0 : std::max(proposed_ + 1, ahead_ + unguided_ / 2) - ahead_;
    if (!std::all_of(order_.begin(), order_.begin() + static_cast<std::ptrdiff_t>(known),
                     [&](std::size_t point) { return times_us_[point].has_value(); }))
      return nullptr;
    if (proposed_ == kMostModelled) {
      order_the_rest(known);
    } else {
      const std::size_t point =
          order_.emplace_back(proposed_ < unguided_ ? proposed_ : most_promising(known));
      is_taken_[point] = true;
      model_.value().add(point);
    }
  }
  return &points_[order_[proposed_++]];
}

void Search::report(const Config* proposal, std::optional<double> time_us) {
  times_us_.at(static_cast<std::size_t>(proposal - points_.data())) = time_us.value_or(HUGE_VAL);
}

std::vector<float> Search::promises(std::size_t known) const {
  std::vector<double> times_us;
  for (std::size_t i = 0; i < known; ++i) times_us.push_back(times_us_[order_[i]].value());
  return model_.value().promise(times_us);
}

std::size_t Search::most_promising(std::size_t known) const {
  const std::vector<float> promise = promises(known);
  std::optional<std::size_t> best;
  for (std::size_t point = 0; point < promise.size(); ++point) {
    if (!is_taken_[point] && (!best || promise[point] > promise[*best])) best = point;
  }
  return best.value();
}

void Search::order_the_rest(std::size_t known) {
  std::vector<float> promise = promises(known);
  promise.resize(points_.size(), -HUGE_VALF);
  for (std::size_t point = 0; point < points_.size(); ++point) {
    if (!is_taken_[point]) order_.push_back(point);
  }
  std::stable_sort(order_.begin() + kMostModelled, order_.end(),
                   [&](std::size_t a, std::size_t b) { return promise[a] > promise[b]; });
}

}  // namespace gtune
