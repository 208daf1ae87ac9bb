#include "tuner/frontends/spec/spec_space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_set>

#include "tuner/frontends/spec/merged_count.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune::spec {
namespace {

/// A group that would take more tries than this to list is sampled. The steps are about two seconds' worth.
constexpr double kMostTries = 1.2e7;
constexpr std::int64_t kMostSteps = 1'000'000'000;
constexpr std::size_t kSamples = 1U << 15U;
constexpr int kMostDescents = 1 << 17;

/// Of the parameters that a rule still waits for, the one that its text names first. In that order, parts of
/// the rule can be computed early.
std::optional<std::size_t> first_awaited(const expression::Node& node, std::size_t first_slot,
                                         const std::set<std::size_t>& awaited) {
  if (node.kind == expression::Node::Kind::kName && node.slot >= first_slot &&
      awaited.contains(node.slot - first_slot))
    return node.slot - first_slot;
  for (const expression::Node& operand : node.operands) {
    if (const auto axis = first_awaited(operand, first_slot, awaited)) return axis;
  }
  return std::nullopt;
}

std::vector<Axis> axes_of(const Spec& spec, const Overrides& overrides) {
  std::vector<Axis> axes(spec.parameters.size());
  Point stride = 1;
  for (std::size_t i = axes.size(); i-- > 0;) {
    const Variable& parameter = spec.parameters[i];
    axes[i] = {slot_of_parameter(spec, i), parameter.values, stride};
    if (const auto numbers = overrides.parameters.find(parameter.name); numbers != overrides.parameters.end())
      axes[i].values.assign(numbers->second.begin(), numbers->second.end());
    if (const auto words = overrides.words.find(parameter.name); words != overrides.words.end()) {
      std::erase_if(axes[i].values, [&](const Datum& value) {
        return std::ranges::count(words->second, gtune::to_text(value_of(value))) == 0;
      });
    }
    if (__builtin_mul_overflow(stride, std::ssize(axes[i].values), &stride) || stride > kMaxPoints)
      refuse(spec.file.string(), "its parameters make more than 10^18 configurations");
  }
  return axes;
}

/// Orders each group's axes so that a rule is tested as early as it can be. The first group has the rules
/// that read no parameter.
std::vector<Group> groups_of(const Spec& spec, const std::vector<Axis>& axes) {
  const std::size_t first_slot = slot_of_parameter(spec, 0);
  std::map<std::size_t, std::set<std::size_t>>
      unset;  // For each rule that waits, the axes that it waits for.
  std::vector<Group> groups{{Axis{slot::kStep, {Datum{}}, 0}}};
  for (std::size_t rule = 0; rule < spec.constraints.size(); ++rule) {
    for (const std::size_t slot : spec.constraints[rule].test.reads()) {
      if (is_parameter_slot(spec, slot)) unset[rule].insert(slot - first_slot);
    }
    if (!unset.contains(rule)) groups[0][0].rules.push_back(rule);
  }
  std::set<std::size_t> left;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) left.insert(axis);
  std::set<std::size_t> begun;
  while (!left.empty()) {
    if (begun.empty()) groups.emplace_back();
    const auto nearest = std::ranges::min_element(unset, {}, [&](const auto& rule) {
      return std::pair{!begun.contains(rule.first), rule.second.size()};
    });
    const std::size_t next =
        nearest == unset.end()
            ? *left.begin()
            : first_awaited(spec.constraints[nearest->first].test.tree(), first_slot, nearest->second)
                  .value();
    left.erase(next);
    Axis& axis = groups.back().emplace_back(axes[next]);
    for (auto& [rule, awaited] : unset) {
      if (awaited.erase(next) == 0) continue;
      begun.insert(rule);
      if (awaited.empty()) axis.rules.push_back(rule);
    }
    for (const std::size_t rule : axis.rules) {
      unset.erase(rule);
      begun.erase(rule);
    }
  }
  return groups;
}

class GroupSearch {
 public:
  GroupSearch(const Spec& spec, const Group& group, Frame& frame, std::uint64_t seed)
      : spec_{spec}, group_{group}, frame_{frame}, defaults_(frame.values), random_{seed} {}

  GroupCount run(const Listing& listing) {
    if (size_from(group_, 0) > kMostTries / 2) {
      sample();
      if (tries_ > kMostTries) return is_precise() ? std::move(found_) : count_sparse(listing);
    }
    found_ = {};
    keeps_points_ = listing.most > 0;
    last_step_ = frame_.steps + kMostSteps;
    turned_away_.assign(spec_.constraints.size(), 0);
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
    if (auto exact = count_by_merging(spec_, group_, frame_, listing)) return std::move(*exact);
    waiting_ = waiting_rules(spec_, group_);
    sample();
    if (found_.points.empty()) add_defaults();
    return std::move(found_);
  }

  /// A spec's defaults may be the one valid point that anybody knows.
  void add_defaults() {
    Point point = 0;
    for (const Axis& axis : group_) {
      const auto value = std::ranges::find(axis.values, value_of(defaults_[axis.slot]), value_of);
      if (value == axis.values.end() || broken_by(axis, *value) != nullptr) return;
      point += (value - axis.values.begin()) * axis.stride;
    }
    found_.points = {point};
    found_.count = found_.interval.value().first = 1;
  }

  /// Null if none is broken.
  const std::size_t* broken_by(const Axis& axis, const Datum& value) {
    frame_.values[axis.slot] = value;
    for (const std::size_t& rule : axis.rules) {
      const Expression& test = spec_.constraints[rule].test;
      if (frame_.steps > last_step_) test.refuse("the constraints take too long on this many configurations");
      if (!test.holds(frame_)) return &rule;
    }
    return nullptr;
  }

  const std::size_t* hopeless_rule(std::size_t depth) {
    if (waiting_.empty()) return nullptr;
    constexpr std::int64_t kStepsForBounds = 200;
    for (const auto& [rule, partial] : waiting_[depth]) {
      frame_.steps += kStepsForBounds;
      if (!partial.may_hold(frame_)) return &rule;
    }
    return nullptr;
  }

  void list(std::size_t depth, Point point) {
    if (depth == group_.size()) {
      ++found_.count;
      if (keeps_points_) found_.points.push_back(point);
      return;
    }
    const Axis& axis = group_[depth];
    for (const Datum& value : axis.values) {
      if (const std::size_t* rule = broken_by(axis, value)) {
        ++turned_away_[*rule];
      } else {
        list(depth + 1, point);
      }
      point += axis.stride;
    }
  }

  /// Knuth's estimate of a tree's size: a random descent through valid values, weighted by the choices that
  /// it had. A dead end counts 0.
  double descend(std::unordered_set<Point>& seen) {
    double weight = 1;
    Point point = 0;
    std::vector<std::size_t> open;
    for (std::size_t depth = 0; depth < group_.size(); ++depth) {
      const Axis& axis = group_[depth];
      const double each_stands_for = weight * size_from(group_, depth + 1);
      tries_ += weight * static_cast<double>(axis.values.size());
      open.clear();
      for (std::size_t i = 0; i < axis.values.size(); ++i) {
        const std::size_t* rule = broken_by(axis, axis.values[i]);
        if (rule == nullptr) rule = hopeless_rule(depth);
        if (rule == nullptr) open.push_back(i);
        if (rule != nullptr) found_.rejected[*rule] += each_stands_for;
      }
      if (open.empty()) return 0;
      const std::size_t chosen = open[random_() % open.size()];
      frame_.values[axis.slot] = axis.values[chosen];
      point += static_cast<Point>(chosen) * axis.stride;
      weight *= static_cast<double>(open.size());
    }
    if (seen.insert(point).second) found_.points.push_back(point);
    return weight;
  }

  void sample() {
    found_ = {};
    last_step_ = frame_.steps + kMostSteps;
    const std::int64_t enough_steps = frame_.steps + (waiting_.empty() ? kMostSteps / 10 : kMostSteps / 2);
    std::unordered_set<Point> seen;
    double sum = 0;
    double squares = 0;
    int descents = 0;
    for (; descents < kMostDescents && seen.size() < kSamples && frame_.steps < enough_steps; ++descents) {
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
    // A region that no descent met has a chance of up to about 5 in their number, and may be valid
    // throughout.
    const double unseen = 5 * size / descents;
    found_.count = possible(mean);
    found_.interval = {possible(mean - margin), possible(mean + margin + unseen)};
  }

  const Spec& spec_;
  const Group& group_;
  Frame& frame_;
  std::vector<Datum> defaults_;
  std::mt19937_64 random_;
  GroupCount found_;
  double tries_ = 0;      ///< What listing would take, by the sample.
  WaitingRules waiting_;  ///< Empty until a plain sample has failed, since testing them is slow.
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

Enumeration enumerate(const Spec& spec, Frame frame, const Overrides& overrides, const Listing& listing) {
  const std::vector<Axis> axes = axes_of(spec, overrides);
  Enumeration space{.total = axes.empty() ? 1 : axes.front().stride * std::ssize(axes.front().values),
                    .count = 1,
                    .count_low = 1,
                    .count_high = 1};
  std::vector<GroupCount> counts;
  auto unexamined = static_cast<double>(space.total);
  for (const Group& group : groups_of(spec, axes)) {
    const std::uint64_t seed = listing.seed + counts.size();
    const GroupCount& found =
        counts.emplace_back(GroupSearch{spec, group, frame, seed}.run({listing.most, seed}));
    unexamined /= size_from(group, 0);
    for (const auto& [rule, count] : found.rejected) {
      const std::int64_t points = std::llround(count * static_cast<double>(space.count) * unexamined);
      if (points > 0) space.rejected[spec.constraints[rule].name] += points;
    }
    const auto [low, high] = found.interval.value_or(std::pair{found.count, found.count});
    space.count *= found.count;
    space.count_low *= low;
    space.count_high *= high;
  }
  space.is_estimate = space.count_low != space.count_high;
  for (const Point point : combined(counts, listing)) {
    Config& config = space.valid.emplace_back(Config{{"variant", spec.name}});
    for (std::size_t i = 0; i < axes.size(); ++i) {
      config[spec.parameters[i].name] =
          value_of(axes[i].values[static_cast<std::size_t>(point / axes[i].stride) % axes[i].values.size()]);
    }
  }
  return space;
}

}  // namespace gtune::spec
