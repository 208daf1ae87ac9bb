#include "tuner/sweep/size_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tuner/expression/to_cpp.hpp"

namespace gtune {
namespace {

Values axes_of(const Workload& workload) {
  Values axes = workload.settings;
  for (const auto& [name, length] : workload.size.axes()) axes[name] = length;
  return axes;
}

}  // namespace

std::int64_t length_of(const Workload& workload, const Dimension& axis) {
  if (const auto length = workload.size.length_of(axis)) return *length;
  const auto setting = workload.settings.find(axis);
  const auto* length =
      setting != workload.settings.end() ? std::get_if<std::int64_t>(&setting->second) : nullptr;
  return length != nullptr ? *length : 0;
}

void set_length(Workload& workload, const Dimension& axis, std::int64_t length) {
  if (!workload.size.set_length(axis, length)) workload.settings[axis] = length;
}

bool SizeRule::Condition::holds(const Workload& workload) const {
  if (kind == Kind::kEquals) return axes_of(workload)[axis] == value;
  const std::int64_t length = length_of(workload, axis);
  if (kind == Kind::kSameAs) return length == length_of(workload, std::get<std::string>(value));
  const std::int64_t number = std::get<std::int64_t>(value);
  return kind == Kind::kMultipleOf ? length % number == 0
         : kind == Kind::kAtLeast  ? length >= number
                                   : length <= number;
}

std::string SizeRule::Condition::cpp(const std::string& size) const {
  const std::string other = gtune::to_text(value);
  if (kind == Kind::kSameAs) return fmt::format("{0}.{1} == {0}.{2}", size, axis, other);
  if (std::holds_alternative<std::string>(value))
    return fmt::format("std::strcmp({}.{}, {}) == 0", size, axis, expression::cpp_literal(other));
  if (kind == Kind::kMultipleOf) return fmt::format("{}.{} % {} == 0", size, axis, other);
  return fmt::format("{}.{} {} {}", size, axis,
                     kind == Kind::kEquals    ? "=="
                     : kind == Kind::kAtLeast ? ">="
                                              : "<=",
                     other);
}

std::string SizeRule::Condition::text() const {
  constexpr std::array kWords{"is", "is a multiple of", "is at least", "is at most", "equals"};
  return fmt::format("{} {} {}", axis, kWords.at(static_cast<std::size_t>(kind)), gtune::to_text(value));
}

/// The likelier causes of a failure come first.
SizeRule::Conditions SizeRule::shared_by(const std::vector<Workload>& passed) {
  using enum Condition::Kind;
  Conditions conditions;
  const auto add_if_shared = [&](const Condition& condition) {
    if (std::ranges::all_of(passed, [&](const Workload& workload) { return condition.holds(workload); }))
      conditions.push_back(condition);
  };
  const Values first = axes_of(passed.front());
  for (const auto& [axis, value] : first) {
    add_if_shared({axis, kEquals, value});
    if (!std::holds_alternative<std::int64_t>(value)) continue;
    std::vector<std::int64_t> lengths;
    for (const Workload& workload : passed) lengths.push_back(length_of(workload, axis));
    const auto [least, most] = std::ranges::minmax(lengths);
    if (least == most) continue;
    conditions.push_back(
        {axis, kMultipleOf,
         std::reduce(lengths.begin(), lengths.end(), std::int64_t{0}, std::gcd<std::int64_t, std::int64_t>)});
    conditions.push_back({axis, kAtLeast, least});
    conditions.push_back({axis, kAtMost, most});
    for (const auto& [other, length] : first) {
      if (other < axis) add_if_shared({axis, kSameAs, other});
    }
  }
  std::ranges::stable_partition(conditions, [](const Condition& condition) {
    return condition.kind != kAtLeast && condition.kind != kAtMost;
  });
  return conditions;
}

SizeRule::SizeRule(const std::vector<SizeCheck>& checks, const Config& kernel, ElementType precision) {
  std::vector<Workload> passed;
  for (const SizeCheck& check : checks) {
    std::vector<Workload>& list = check.passed ? passed : failed_;
    if (check.kernel == kernel && check.workload.precision == precision &&
        std::ranges::count(list, check.workload) == 0)
      list.push_back(check.workload);
  }
  std::erase_if(passed, [&](const Workload& workload) { return std::ranges::count(failed_, workload) > 0; });
  if (failed_.empty()) alternatives_.emplace_back();
  if (failed_.empty() || passed.empty()) return;

  // A bound on a length is kept only for a failure that nothing else explains.
  Conditions& kept = alternatives_.emplace_back();
  for (const Condition& condition : shared_by(passed)) {
    const bool is_bound =
        condition.kind == Condition::Kind::kAtLeast || condition.kind == Condition::Kind::kAtMost;
    const auto excludes = [&](const Workload& failure) {
      return !condition.holds(failure) && (!is_bound || admits(failure));
    };
    if (std::ranges::any_of(failed_, excludes)) kept.push_back(condition);
  }
  if (std::ranges::none_of(failed_, [&](const Workload& failure) { return admits(failure); })) return;
  alternatives_.clear();
  for (const Workload& workload : passed) alternatives_.push_back(shared_by({workload}));
}

bool SizeRule::admits(const Workload& workload) const {
  return std::ranges::any_of(alternatives_, [&](const Conditions& conditions) {
    return std::ranges::all_of(conditions,
                               [&](const Condition& condition) { return condition.holds(workload); });
  });
}

std::string SizeRule::cpp(const std::string& size) const {
  std::vector<std::string> any;
  for (const Conditions& conditions : alternatives_) {
    std::vector<std::string> all;
    for (const Condition& condition : conditions) all.push_back(condition.cpp(size));
    any.push_back(all.empty() ? "true" : fmt::format("({})", fmt::join(all, " && ")));
  }
  return any.empty() ? "false" : fmt::format("{}", fmt::join(any, " || "));
}

std::string SizeRule::text() const {
  if (alternatives_.size() != 1) return "it has passed a check at that very size";
  std::vector<std::string> all;
  for (const Condition& condition : alternatives_.front()) all.push_back(condition.text());
  return fmt::format("{}", fmt::join(all, " and "));
}

SizeRule size_rule_of(const UserFamily& family, std::vector<SizeCheck> checks, const Config& kernel,
                      ElementType precision) {
  std::erase_if(checks, [&](const SizeCheck& check) {
    return check.kernel == kernel && !family.can_launch(check.workload, kernel);
  });
  return {checks, kernel, precision};
}

}  // namespace gtune
