#include "tuner/sweep/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"

namespace gtune {
namespace {

void require_few(std::size_t count) {
  if (count > kMaxWorkloads)
    throw InputError{fmt::format("that makes more than {} workloads; split the sweep", kMaxWorkloads)};
}

std::vector<Values> setting_combinations(const Family& family, const WorkloadAxes& axes) {
  std::vector<Values> combinations(1);
  for (const Setting& setting : family.description().settings) {
    const auto given = axes.settings.find(setting.name);
    std::vector<Values> longer;
    for (Values values : combinations) {
      for (const Value& value :
           given == axes.settings.end() ? std::vector{setting.default_value} : given->second) {
        require_allowed(setting, value);
        values[setting.name] = value;
        longer.push_back(values);
        require_few(longer.size());
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

Values applicable(const Family& family, Values values, ElementType precision) {
  for (const Setting& setting : family.description().settings) {
    if (setting.only_for.value_or(precision) != precision) values.erase(setting.name);
  }
  return values;
}

}  // namespace

void require_valid(const Family& family, const Workload& workload) {
  const Size& size = workload.size;
  const std::vector<std::string>& axes = family.description().axes;
  if (size != size_of(size.shape(), axes)) {
    throw InputError{fmt::format("{} cannot take the size {}; its axes are {}", family.name(), to_text(size),
                                 fmt::join(axes, ", "))};
  }
  if (!std::ranges::all_of(size.shape(),
                           [](std::int64_t length) { return length >= 1 && length <= kMaxSide; })) {
    throw InputError{
        fmt::format("the size {} is out of range; each length is from 1 to {}", to_text(size), kMaxSide)};
  }
  if (workload.batch < 1 || workload.batch > kMaxBatchElements / (workload.size.elements())) {
    throw InputError{
        fmt::format("a batch of {} at {} is out of range; a batch has from 1 image to 2^40 elements",
                    workload.batch, to_text(size))};
  }
  if (std::ranges::count(family.description().precisions, workload.precision) == 0) {
    throw InputError{fmt::format("{} does not work in {}", family.name(), name(workload.precision))};
  }
  for (const Setting& setting : family.description().settings) {
    if (workload.settings.contains(setting.name))
      require_allowed(setting, workload.settings.at(setting.name));
  }
  static_cast<void>(family.task(workload));
}

std::vector<Workload> combine(const Family& family, const WorkloadAxes& axes) {
  Integers batches = axes.batches;
  std::ranges::sort(batches);
  std::vector<Workload> workloads;
  for (const Size& size : axes.sizes) {
    for (const Values& settings : setting_combinations(family, axes)) {
      for (const ElementType precision : axes.precisions) {
        for (const std::int64_t batch : batches) {
          Workload workload{family.name(), size, precision, batch, applicable(family, settings, precision)};
          require_valid(family, workload);
          if (std::ranges::count(workloads, workload) == 0) workloads.push_back(std::move(workload));
          require_few(workloads.size());
        }
      }
    }
  }
  return workloads;
}

}  // namespace gtune
