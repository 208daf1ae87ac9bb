#include "kernels/enumeration/constrained_space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_set>

#include "kernels/enumeration/parameter_group.hpp"

namespace gtune {
namespace {

/// A group is sampled if listing it would take more tries than this. kMostSteps takes about two seconds.
constexpr double kMostTries = 1.2e7;
constexpr std::int64_t kMostSteps = 1'000'000'000;
constexpr std::size_t kSamples = 1U << 15U;
constexpr int kMostDescents = 1 << 17;

/// In the order of the parameters, of which the last varies fastest.
std::vector<Level> levels_of(const ConstrainedSpace& space) {
  std::vector<Level> levels(space.parameters.size());
  Point stride = 1;
  for (std::size_t i = levels.size(); i-- > 0;) {
    levels[i] = {i, space.parameters[i].values.size(), stride};
    stride *= std::ssize(space.parameters[i].values);
  }
  return levels;
}

/// Orders each group's levels so that a rule is tested as early as it can be. The first group has the rules
/// that read no parameter.
std::vector<Group> groups_of(const ConstrainedSpace& space, const std::vector<Level>& levels) {
  // For each rule that cannot be tested yet, its unassigned parameters.
  std::map<std::size_t, std::vector<std::size_t>> unset;
  std::vector<Group> groups{{Level{.stride = 0}}};
  for (std::size_t rule = 0; rule < space.rules.size(); ++rule) {
    if (space.rules[rule].reads.empty()) {
      groups[0][0].rules.push_back(rule);
    } else {
      unset[rule] = space.rules[rule].reads;
    }
  }
  std::set<std::size_t> left;
  for (std::size_t parameter = 0; parameter < levels.size(); ++parameter) left.insert(parameter);
  std::set<std::size_t> begun;
  while (!left.empty()) {
    if (begun.empty()) groups.emplace_back();
    const auto nearest = std::ranges::min_element(unset, {}, [&](const auto& rule) {
      return std::pair{!begun.contains(rule.first), rule.second.size()};
    });
    const std::size_t next = nearest == unset.end() ? *left.begin() : nearest->second.front();
    left.erase(next);
    Level& level = groups.back().emplace_back(levels[next]);
    for (auto& [rule, awaited] : unset) {
      if (std::erase(awaited, next) == 0) continue;
      begun.insert(rule);
      if (awaited.empty()) level.rules.push_back(rule);
    }
    for (const std::size_t rule : level.rules) {
      unset.erase(rule);
      begun.erase(rule);
    }
  }
  return groups;
}

class GroupSearch {
 public:
  GroupSearch(ConstrainedSpace& space, const Group& group, std::uint64_t seed)
      : space_{space}, group_{group}, random_{seed} {}

  GroupCount run(const Listing& listing) {
    if (size_from(group_, 0) > kMostTries / 2) {
      sample();
      if (tries_ > kMostTries) return is_precise() ? std::move(found_) : count_sparse(listing);
    }
    found_ = {};
    keeps_points_ = listing.most > 0;
    last_step_ = space_.steps() + kMostSteps;
    turned_away_.assign(space_.rules.size(), 0);
    list(0, 0);
    for (std::size_t depth = 0; depth < group_.size(); ++depth) {
      for (const std::size_t rule : group_[depth].rules)
        found_.rejected[rule] = static_cast<double>(turned_away_[rule]) * size_from(group_, depth + 1);
    }
    return std::move(found_);
  }

 private:
  [[nodiscard]] bool is_precise() const {
    const auto [low, high] = found_.interval.value();
    return high - low <= found_.count / 5;
  }

  GroupCount count_sparse(const Listing& listing) {
    if (auto exact = count_by_merging(space_, group_, listing)) return std::move(*exact);
    waiting_ = waiting_rules(space_, group_);
    sample();
    if (found_.points.empty()) add_defaults();
    return std::move(found_);
  }

  /// The defaults may be the only known valid point.
  void add_defaults() {
    Point point = 0;
    for (const Level& level : group_) {
      const ConstrainedSpace::Choice& choice = space_.parameters[level.parameter.value()];
      const auto value = static_cast<std::size_t>(std::ranges::find(choice.values, choice.default_value) -
                                                  choice.values.begin());
      if (value == level.values || broken_by(level, value) != nullptr) return;
      point += static_cast<Point>(value) * level.stride;
    }
    found_.points = {point};
    found_.count = found_.interval.value().first = 1;
  }

  /// Returns the rule that the value breaks, or null if there is none.
  const std::size_t* broken_by(const Level& level, std::size_t value) {
    level.assign(space_, value);
    for (const std::size_t& rule : level.rules) {
      if (space_.steps() > last_step_)
        space_.refuse_rule(rule, "the constraints take too long on this many configurations");
      if (!space_.holds(rule)) return &rule;
    }
    return nullptr;
  }

  const std::size_t* hopeless_rule(std::size_t depth) {
    if (waiting_.empty()) return nullptr;
    for (const auto& [rule, lookahead] : waiting_[depth]) {
      if (!lookahead->may_hold()) return &rule;
    }
    return nullptr;
  }

  void list(std::size_t depth, Point point) {
    if (depth == group_.size()) {
      ++found_.count;
      if (keeps_points_) found_.points.push_back(point);
      return;
    }
    const Level& level = group_[depth];
    for (std::size_t value = 0; value < level.values; ++value) {
      if (const std::size_t* rule = broken_by(level, value)) {
        ++turned_away_[*rule];
      } else {
        list(depth + 1, point);
      }
      point += level.stride;
    }
  }

  /// Knuth's estimate of a tree's size: a random descent through valid values, weighted by the number of
  /// choices at each level. A dead end counts as 0.
  double descend(std::unordered_set<Point>& seen) {
    double weight = 1;
    Point point = 0;
    std::vector<std::size_t> open;
    for (std::size_t depth = 0; depth < group_.size(); ++depth) {
      const Level& level = group_[depth];
      const double each_stands_for = weight * size_from(group_, depth + 1);
      tries_ += weight * static_cast<double>(level.values);
      open.clear();
      for (std::size_t i = 0; i < level.values; ++i) {
        const std::size_t* rule = broken_by(level, i);
        if (rule == nullptr) rule = hopeless_rule(depth);
        if (rule == nullptr) open.push_back(i);
        if (rule != nullptr) found_.rejected[*rule] += each_stands_for;
      }
      if (open.empty()) return 0;
      const std::size_t chosen = open[random_() % open.size()];
      level.assign(space_, chosen);
      point += static_cast<Point>(chosen) * level.stride;
      weight *= static_cast<double>(open.size());
    }
    if (seen.insert(point).second) found_.points.push_back(point);
    return weight;
  }

  void sample() {
    found_ = {};
    last_step_ = space_.steps() + kMostSteps;
    const std::int64_t enough_steps = space_.steps() + (waiting_.empty() ? kMostSteps / 10 : kMostSteps / 2);
    std::unordered_set<Point> seen;
    double sum = 0;
    double squares = 0;
    int descents = 0;
    for (; descents < kMostDescents && seen.size() < kSamples && space_.steps() < enough_steps; ++descents) {
      const double weight = descend(seen);
      sum += weight;
      squares += weight * weight;
    }
    tries_ /= descents;
    for (auto& [rule, count] : found_.rejected) count /= descents;

    const double size = size_from(group_, 0);
    const auto possible = [&](double count) {
      return std::llround(std::clamp(count, static_cast<double>(seen.size()), size));
    };
    const double mean = sum / descents;
    const double margin = 3 * std::sqrt(std::max(squares / descents - mean * mean, 0.0) / descents);
    // A region that no descent reached has a probability of up to about 5 / descents, and may be entirely
    // valid.
    const double unseen = 5 * size / descents;
    found_.count = possible(mean);
    found_.interval = {possible(mean - margin), possible(mean + margin + unseen)};
  }

  ConstrainedSpace& space_;
  const Group& group_;
  std::mt19937_64 random_;
  GroupCount found_;
  double tries_ = 0;      ///< The number of tries that listing would take, estimated from the sample.
  WaitingRules waiting_;  ///< Empty until a simple sample has failed, because testing these rules is slow.
  std::vector<std::int64_t> turned_away_;
  std::int64_t last_step_ = 0;
  bool keeps_points_ = true;
};

/// All of the groups' combinations, or `most` of them, in the order in which the values are listed.
std::vector<Point> combined(const std::vector<GroupCount>& groups, const Listing& listing) {
  std::int64_t combinations = 1;
  for (const GroupCount& group : groups) combinations *= std::ssize(group.points);
  std::mt19937_64 random{listing.seed};
  std::vector<Point> points;
  for (std::int64_t number : distinct_numbers(combinations, listing.most, random)) {
    Point& point = points.emplace_back();
    for (const GroupCount& group : groups) {
      point += group.points[static_cast<std::size_t>(number) % group.points.size()];
      number /= std::ssize(group.points);
    }
  }
  std::ranges::sort(points);
  return points;
}

}  // namespace

Enumeration enumerate(ConstrainedSpace& space, const Listing& listing) {
  const std::vector<Level> levels = levels_of(space);
  const std::int64_t total =
      levels.empty() ? 1 : levels.front().stride * std::ssize(space.parameters.front().values);
  Enumeration result{.total = total, .count = 1, .count_low = 1, .count_high = 1};
  std::vector<GroupCount> counts;
  auto unexamined = static_cast<double>(total);
  for (const Group& group : groups_of(space, levels)) {
    const std::uint64_t seed = listing.seed + counts.size();
    const GroupCount& found = counts.emplace_back(GroupSearch{space, group, seed}.run({listing.most, seed}));
    unexamined /= size_from(group, 0);
    for (const auto& [rule, count] : found.rejected) {
      const std::int64_t points = std::llround(count * static_cast<double>(result.count) * unexamined);
      if (points > 0) result.rejected[space.rules[rule].name] += points;
    }
    const auto [low, high] = found.interval.value_or(std::pair{found.count, found.count});
    result.count *= found.count;
    result.count_low *= low;
    result.count_high *= high;
  }
  result.is_estimate = result.count_low != result.count_high;
  for (const Point point : combined(counts, listing)) {
    Config& config = result.valid.emplace_back(Config{{"variant", space.variant}});
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const ConstrainedSpace::Choice& choice = space.parameters[i];
      config[choice.name] =
          choice.values[static_cast<std::size_t>(point / levels[i].stride) % levels[i].values];
    }
  }
  return result;
}

}  // namespace gtune
