#include "kernels/enumeration/parameter_group.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace gtune {
namespace {

constexpr std::int64_t kMostTests = 2'000'000;
constexpr std::int64_t kMostEvaluationSteps = 200'000'000;
constexpr std::size_t kMostStatesOfALevel = 200'000;

/// All the partial configurations that have the same valid completions.
struct State {
  Point example = 0;
  std::int64_t members = 0;
  std::int64_t completions = 0;
  /// Each valid value of the next level, by its index, with the state to which it leads.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> steps;
};

class StateGraph {
 public:
  StateGraph(ConstrainedSpace& space, const Group& group)
      : space_{space},
        group_{group},
        waiting_{waiting_rules(space, group)},
        last_step_{space.steps() + kMostEvaluationSteps} {}

  std::optional<GroupCount> count(const Listing& listing) {
    for (std::size_t depth = 0; depth < group_.size(); ++depth) {
      if (!add_layer(depth)) return std::nullopt;
    }
    for (State& state : layers_.back()) state.completions = 1;
    for (std::size_t depth = group_.size(); depth-- > 0;) {
      for (State& state : layers_[depth]) {
        for (const auto& [value, next] : state.steps)
          state.completions += layers_[depth + 1][next].completions;
      }
    }
    found_.count = layers_[0][0].completions;
    std::mt19937_64 random{listing.seed};
    for (const std::int64_t number : distinct_numbers(found_.count, listing.most, random))
      found_.points.push_back(point_numbered(number));
    return std::move(found_);
  }

 private:
  /// Returns false if the layer would take too long.
  bool add_layer(std::size_t depth) {
    const Level& level = group_[depth];
    tests_ += std::ssize(layers_[depth]) * static_cast<std::int64_t>(level.values);
    if (tests_ > kMostTests) return false;
    const double below = size_from(group_, depth + 1);
    std::vector<State> next;
    std::unordered_map<std::string, std::uint32_t> numbers;
    std::string key;
    for (State& state : layers_[depth]) {
      if (space_.steps() > last_step_ || next.size() > kMostStatesOfALevel) return false;
      for (const Level& earlier : std::span{group_}.first(depth))
        earlier.assign(space_, static_cast<std::size_t>(state.example / earlier.stride) % earlier.values);
      for (std::uint32_t value = 0; value < level.values; ++value) {
        level.assign(space_, value);
        if (const std::optional<std::size_t> rule = broken_rule(depth)) {
          found_.rejected[*rule] += static_cast<double>(state.members) * below;
          continue;
        }
        key.clear();
        for (const auto& [rule, lookahead] : waiting_[depth]) lookahead->append_state(key);
        const auto [entry, is_new] = numbers.try_emplace(key, next.size());
        if (is_new) next.push_back({state.example + value * level.stride});
        next[entry->second].members += state.members;
        state.steps.emplace_back(value, entry->second);
      }
    }
    layers_.push_back(std::move(next));
    return true;
  }

  std::optional<std::size_t> broken_rule(std::size_t depth) {
    for (const std::size_t rule : group_[depth].rules) {
      if (!space_.holds(rule)) return rule;
    }
    for (const auto& [rule, lookahead] : waiting_[depth]) {
      if (!lookahead->may_hold()) return rule;
    }
    return std::nullopt;
  }

  [[nodiscard]] Point point_numbered(std::int64_t number) const {
    Point point = 0;
    const State* state = layers_[0].data();
    for (std::size_t depth = 0; depth < group_.size(); ++depth) {
      for (const auto& [value, next] : state->steps) {
        state = &layers_[depth + 1][next];
        if (number < state->completions) {
          point += value * group_[depth].stride;
          break;
        }
        number -= state->completions;
      }
    }
    return point;
  }

  ConstrainedSpace& space_;
  const Group& group_;
  WaitingRules waiting_;
  std::int64_t last_step_;
  std::int64_t tests_ = 0;
  std::vector<std::vector<State>> layers_{{State{.members = 1}}};  ///< Before each level, and after the last.
  GroupCount found_;
};

}  // namespace

std::optional<GroupCount> count_by_merging(ConstrainedSpace& space, const Group& group,
                                           const Listing& listing) {
  return StateGraph{space, group}.count(listing);
}

double size_from(const Group& group, std::size_t first) {
  double size = 1;
  for (std::size_t i = first; i < group.size(); ++i) size *= static_cast<double>(group[i].values);
  return size;
}

WaitingRules waiting_rules(ConstrainedSpace& space, const Group& group) {
  WaitingRules waiting(group.size());
  std::set<std::size_t> open;
  for (const Level& level : group) open.insert(level.parameter.value());
  for (std::size_t depth = 0; depth < group.size(); ++depth) {
    open.erase(group[depth].parameter.value());
    const auto has_value = [&](std::size_t parameter) { return !open.contains(parameter); };
    for (const Level& later : std::span{group}.subspan(depth + 1)) {
      for (const std::size_t rule : later.rules) {
        if (std::ranges::any_of(space.rules[rule].reads, has_value))
          waiting[depth].emplace_back(rule, space.lookahead(rule, open));
      }
    }
  }
  return waiting;
}

// Uses Floyd's sampling algorithm.
std::vector<std::int64_t> distinct_numbers(std::int64_t count, std::int64_t most, std::mt19937_64& random) {
  std::unordered_set<std::int64_t> chosen;
  std::vector<std::int64_t> numbers;
  for (std::int64_t last = std::max<std::int64_t>(count - most, 0); last < count; ++last) {
    auto number = static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(last + 1));
    if (!chosen.insert(number).second) chosen.insert(number = last);
    numbers.push_back(number);
  }
  return numbers;
}

}  // namespace gtune
