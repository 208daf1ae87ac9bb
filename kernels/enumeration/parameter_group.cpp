#include "kernels/enumeration/parameter_group.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

namespace gtune {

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
