#include "kernels/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "common/errors.hpp"
#include "kernels/enumeration/constrained_space.hpp"

namespace gtune {
namespace {

/// A constraint is code that may read any parameter, so all constraints are tested in order after the last
/// parameter is assigned.
class VariantPoints final : public ConstrainedSpace {
 public:
  VariantPoints(const VariantSpace& space, const Overrides& overrides) : config_{{"variant", space.name}} {
    variant = space.name;
    for (const Parameter& parameter : space.parameters) {
      if (parameter.values.empty()) continue;
      const auto given = overrides.parameters.find(parameter.name);
      const Integers& values = given == overrides.parameters.end() ? parameter.values : given->second;
      parameters.push_back({parameter.name, {values.begin(), values.end()}});
      // Variants may share a parameter's name but not its range.
      constraints_.push_back(
          {fmt::format("{} is from {} to {}", parameter.name, parameter.min, parameter.max),
           [&parameter](const Config& config) {
             const auto value = std::get<std::int64_t>(config.at(parameter.name));
             return value >= parameter.min && value <= parameter.max;
           }});
    }
    const auto is_given = [&](const std::string& name) { return overrides.parameters.contains(name); };
    std::ranges::copy_if(
        space.constraints, std::back_inserter(constraints_),
        [&](const Constraint& constraint) { return std::ranges::none_of(constraint.waived_by, is_given); });
    std::vector<std::size_t> all(parameters.size());
    std::iota(all.begin(), all.end(), 0);
    for (const Constraint& constraint : constraints_)
      rules.push_back({variant + ": " + constraint.name, all});
  }

  void assign(std::size_t parameter, std::size_t value) override {
    config_[parameters[parameter].name] = parameters[parameter].values[value];
  }
  bool holds(std::size_t rule) override { return constraints_[rule].holds(config_); }

 private:
  Config config_;
  std::vector<Constraint> constraints_;
};

}  // namespace

Parameter threads_parameter(const Workload& workload, int processors) {
  Integers counts{processors};
  if (processors >= 8) counts.insert(counts.begin(), processors / 2);
  if (processors > 1 && workload.size.elements() * workload.batch <= 1 << 18)
    counts.insert(counts.begin(), 1);
  return {"threads", "threads", counts, 1, 1024};
}

bool Overrides::includes(const VariantSpace& variant) const {
  return variants.empty() || std::ranges::count(variants, variant.name) > 0;
}

Enumeration enumerate(const Space& space, const Overrides& overrides) {
  Enumeration result;
  for (const VariantSpace& variant : space) {
    if (!overrides.includes(variant)) continue;
    VariantPoints points{variant, overrides};
    Shape counts;
    for (const ConstrainedSpace::Choice& parameter : points.parameters)
      counts.push_back(std::ssize(parameter.values));
    if (elements_in(counts) > kMaxSpacePoints - result.total)
      throw InputError{fmt::format("--set makes a space of more than {} points", kMaxSpacePoints)};
    Enumeration part = enumerate(points, {kMaxSpacePoints});
    result.total += part.total;
    std::ranges::move(part.valid, std::back_inserter(result.valid));
    result.rejected.merge(part.rejected);
  }
  result.count = std::ssize(result.valid);
  return result;
}

std::string why_empty(const Enumeration& space) {
  if (space.rejected.empty()) return "none of the chosen variants runs on this device";
  const auto most =
      std::ranges::max_element(space.rejected, {}, [](const auto& entry) { return entry.second; });
  if (space.is_estimate) {
    return "no configuration in a random sample meets the constraint '" + most->first +
           "', though some may; list fewer values, or give defaults that are valid";
  }
  return "no configuration meets the constraint '" + most->first + "'";
}

}  // namespace gtune
