#include "tuner/spec/spec_space.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>
#include <unordered_set>

#include "tuner/spec/scope.hpp"
#include "tuner/spec/spec_file.hpp"

namespace gtune::spec {
namespace {

/// A configuration as its number in the raw space, or the part of that number which some parameters add.
using Point = std::int64_t;

/// A group that would take more tries than this to list is sampled. The steps are about two seconds' worth.
constexpr double kMostTries = 1.2e7;
constexpr std::int64_t kMostSteps = 1'000'000'000;
constexpr std::size_t kSamples = 1U << 15U;
constexpr int kMostDescents = 1 << 17;

struct Axis {
  std::size_t slot = 0;
  std::vector<Datum> values;
  Point stride = 1;
  std::vector<std::size_t> rules;  ///< Those that can be tested once it, and the axes before it, have values.
};

/// Parameters that constraints tie together. Groups are independent, so their counts multiply.
using Group = std::vector<Axis>;

struct Findings {
  std::vector<Point> points;
  double count = 0;
  double tries = 0;
  bool is_sampled = false;
  std::map<std::size_t, double> rejected;  ///< By rule.
};

double size_from(const Group& group, std::size_t first) {
  double size = 1;
  for (std::size_t i = first; i < group.size(); ++i) size *= static_cast<double>(group[i].values.size());
  return size;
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
      if (slot >= first_slot) unset[rule].insert(slot - first_slot);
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
    const std::size_t next = *(nearest == unset.end() ? left : nearest->second).begin();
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
      : spec_{spec}, group_{group}, frame_{frame}, random_{seed} {}

  Findings run(bool keeps_points) {
    if (size_from(group_, 0) > kMostTries / 2) {
      sample();
      if (found_.tries > kMostTries) return std::move(found_);
    }
    found_ = {};
    keeps_points_ = keeps_points;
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
  /// it had. It finds valid points even where few are.
  void descend(std::unordered_set<Point>& seen) {
    double weight = 1;
    Point point = 0;
    std::vector<std::size_t> open;
    for (std::size_t depth = 0; depth < group_.size(); ++depth) {
      const Axis& axis = group_[depth];
      const double each_stands_for = weight * size_from(group_, depth + 1);
      found_.tries += weight * static_cast<double>(axis.values.size());
      open.clear();
      for (std::size_t i = 0; i < axis.values.size(); ++i) {
        const std::size_t* rule = broken_by(axis, axis.values[i]);
        if (rule == nullptr) open.push_back(i);
        if (rule != nullptr) found_.rejected[*rule] += each_stands_for;
      }
      if (open.empty()) return;
      const std::size_t chosen = open[random_() % open.size()];
      frame_.values[axis.slot] = axis.values[chosen];
      point += static_cast<Point>(chosen) * axis.stride;
      weight *= static_cast<double>(open.size());
    }
    found_.count += weight;
    if (seen.insert(point).second) found_.points.push_back(point);
  }

  void sample() {
    last_step_ = frame_.steps + kMostSteps;
    std::unordered_set<Point> seen;
    int descents = 0;
    for (; descents < kMostDescents && seen.size() < kSamples &&
           last_step_ - frame_.steps > kMostSteps / 10 * 9;
         ++descents)
      descend(seen);
    found_.is_sampled = true;
    found_.tries /= descents;
    found_.count = std::max(found_.count / descents, static_cast<double>(seen.size()));
    for (auto& [rule, count] : found_.rejected) count /= descents;
  }

  const Spec& spec_;
  const Group& group_;
  Frame& frame_;
  std::mt19937_64 random_;
  Findings found_;
  std::vector<std::int64_t> turned_away_;
  std::int64_t last_step_ = 0;
  bool keeps_points_ = true;
};

/// All of the groups' combinations, or `most` of them, in the order in which the values are listed.
std::vector<Point> combined(const std::vector<Findings>& groups, const Listing& listing) {
  std::int64_t combinations = 1;
  for (const Findings& group : groups) combinations *= std::ssize(group.points);
  // Floyd's sample, which takes every one if there are no more than are wanted.
  std::unordered_set<std::int64_t> chosen;
  std::mt19937_64 random{listing.seed};
  std::vector<Point> points;
  for (std::int64_t last = std::max<std::int64_t>(combinations - listing.most, 0); last < combinations;
       ++last) {
    auto number = static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(last + 1));
    if (!chosen.insert(number).second) chosen.insert(number = last);
    Point& point = points.emplace_back();
    for (const Findings& group : groups) {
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
                    .count = 1};
  std::vector<Findings> findings;
  auto unexamined = static_cast<double>(space.total);
  for (const Group& group : groups_of(spec, axes)) {
    const Findings& found = findings.emplace_back(
        GroupSearch{spec, group, frame, listing.seed + findings.size()}.run(listing.most > 0));
    unexamined /= size_from(group, 0);
    for (const auto& [rule, count] : found.rejected) {
      const std::int64_t points = std::llround(count * static_cast<double>(space.count) * unexamined);
      if (points > 0) space.rejected[spec.constraints[rule].name] += points;
    }
    space.count *= std::llround(std::min(found.count, size_from(group, 0)));
    space.is_estimate |= found.is_sampled;
  }
  for (const Point point : combined(findings, listing)) {
    Config& config = space.valid.emplace_back(Config{{"variant", spec.name}});
    for (std::size_t i = 0; i < axes.size(); ++i) {
      config[spec.parameters[i].name] =
          value_of(axes[i].values[static_cast<std::size_t>(point / axes[i].stride) % axes[i].values.size()]);
    }
  }
  return space;
}

}  // namespace gtune::spec
