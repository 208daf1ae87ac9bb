#include "tuner/frontends/spec/merged_count.hpp"

#include <algorithm>
#include <unordered_map>

namespace gtune::spec {
namespace {

constexpr std::int64_t kMostTests = 2'000'000;
constexpr std::int64_t kMostEvaluationSteps = 200'000'000;
constexpr std::size_t kMostStatesOfAnAxis = 200'000;

/// All the partial configurations that have the same valid completions.
struct State {
  Point example = 0;
  std::int64_t members = 0;
  std::int64_t completions = 0;
  /// Each valid value of the next axis, by its index, with the state to which it leads.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> steps;
};

class StateGraph {
 public:
  StateGraph(const Spec& spec, const Group& group, Frame& frame)
      : spec_{spec},
        group_{group},
        frame_{frame},
        waiting_{waiting_rules(spec, group)},
        last_step_{frame.steps + kMostEvaluationSteps} {}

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
  /// False if it would take too long.
  bool add_layer(std::size_t depth) {
    const Axis& axis = group_[depth];
    tests_ += std::ssize(layers_[depth]) * std::ssize(axis.values);
    if (tests_ > kMostTests) return false;
    const double below = size_from(group_, depth + 1);
    std::vector<State> next;
    std::unordered_map<std::string, std::uint32_t> numbers;
    std::string key;
    for (State& state : layers_[depth]) {
      if (frame_.steps > last_step_ || next.size() > kMostStatesOfAnAxis) return false;
      for (const Axis& earlier : std::span{group_}.first(depth))
        frame_.values[earlier.slot] =
            earlier.values[static_cast<std::size_t>(state.example / earlier.stride) % earlier.values.size()];
      for (std::uint32_t value = 0; value < axis.values.size(); ++value) {
        frame_.values[axis.slot] = axis.values[value];
        if (const std::optional<std::size_t> rule = broken_rule(depth)) {
          found_.rejected[*rule] += static_cast<double>(state.members) * below;
          continue;
        }
        key.clear();
        for (const auto& [rule, partial] : waiting_[depth]) partial.append_state(frame_, key);
        const auto [entry, is_new] = numbers.try_emplace(key, next.size());
        if (is_new) next.push_back({state.example + value * axis.stride});
        next[entry->second].members += state.members;
        state.steps.emplace_back(value, entry->second);
      }
    }
    layers_.push_back(std::move(next));
    return true;
  }

  std::optional<std::size_t> broken_rule(std::size_t depth) {
    for (const std::size_t rule : group_[depth].rules) {
      if (!spec_.constraints[rule].test.holds(frame_)) return rule;
    }
    for (const auto& [rule, partial] : waiting_[depth]) {
      if (!partial.may_hold(frame_)) return rule;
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

  const Spec& spec_;
  const Group& group_;
  Frame& frame_;
  WaitingRules waiting_;
  std::int64_t last_step_;
  std::int64_t tests_ = 0;
  std::vector<std::vector<State>> layers_{{State{.members = 1}}};  ///< Before each axis, and after the last.
  GroupCount found_;
};

}  // namespace

std::optional<GroupCount> count_by_merging(const Spec& spec, const Group& group, Frame& frame,
                                           const Listing& listing) {
  return StateGraph{spec, group, frame}.count(listing);
}

}  // namespace gtune::spec
