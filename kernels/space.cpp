#include "kernels/space.hpp"

#include <algorithm>

#include "common/errors.hpp"

namespace gtune {
namespace {

const Integers& values_to_try(const Parameter& parameter, const Overrides& overrides) {
  const auto found = overrides.parameters.find(parameter.name);
  return found == overrides.parameters.end() ? parameter.values : found->second;
}

const Constraint* first_broken(const VariantSpace& variant, const Config& config,
                               const Overrides& overrides) {
  const auto overridden = [&](const std::string& name) { return overrides.parameters.contains(name); };
  for (const Constraint& constraint : variant.constraints) {
    if (std::ranges::none_of(constraint.waived_by, overridden) && !constraint.holds(config))
      return &constraint;
  }
  return nullptr;
}

void enumerate_variant(VariantSpace variant, const Overrides& overrides, Enumeration& result) {
  std::erase_if(variant.parameters, [](const Parameter& parameter) { return parameter.values.empty(); });
  std::int64_t points = 1;
  for (const Parameter& parameter : variant.parameters) {
    points *= std::ssize(values_to_try(parameter, overrides));
    if (result.total + points > kMaxSpacePoints) {
      throw InputError{"--set makes a space of more than " + std::to_string(kMaxSpacePoints) + " points"};
    }
  }
  result.total += points;
  Config config{{"variant", variant.name}};
  for (std::int64_t point = 0; point < points; ++point) {
    std::int64_t stride = points;
    for (const Parameter& parameter : variant.parameters) {
      const Integers& values = values_to_try(parameter, overrides);
      stride /= std::ssize(values);
      config[parameter.name] = values[static_cast<std::size_t>(point / stride) % values.size()];
    }
    // Variants may share a parameter's name but not its range.
    const auto outside = std::ranges::find_if(variant.parameters, [&](const Parameter& parameter) {
      const auto value = std::get<std::int64_t>(config.at(parameter.name));
      return value < parameter.min || value > parameter.max;
    });
    if (outside != variant.parameters.end()) {
      ++result.rejected[variant.name + ": " + outside->name + " is from " + std::to_string(outside->min) +
                        " to " + std::to_string(outside->max)];
    } else if (const Constraint* broken = first_broken(variant, config, overrides)) {
      ++result.rejected[variant.name + ": " + broken->name];
    } else {
      result.valid.push_back(config);
    }
  }
}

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
    if (overrides.includes(variant)) enumerate_variant(variant, overrides, result);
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
