#include "tuner/frontends/spec/parameter_group.hpp"

#include <algorithm>
#include <unordered_set>

namespace gtune::spec {

double size_from(const Group& group, std::size_t first) {
  double size = 1;
  for (std::size_t i = first; i < group.size(); ++i) size *= static_cast<double>(group[i].values.size());
  return size;
}

WaitingRules waiting_rules(const Spec& spec, const Group& group) {
  WaitingRules waiting(group.size());
  OpenParameters open;
  for (const Axis& axis : group) open[axis.slot] = &axis.values;
  const OpenParameters all = open;
  for (std::size_t depth = 0; depth < group.size(); ++depth) {
    open.erase(group[depth].slot);
    const auto has_value = [&](std::size_t slot) { return all.contains(slot) && !open.contains(slot); };
    for (const Axis& later : std::span{group}.subspan(depth + 1)) {
      for (const std::size_t rule : later.rules) {
        const Expression& test = spec.constraints[rule].test;
        if (std::ranges::any_of(test.reads(), has_value))
          waiting[depth].emplace_back(rule, PartialRule{test, open});
      }
    }
  }
  return waiting;
}

// Floyd's sample.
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

}  // namespace gtune::spec
