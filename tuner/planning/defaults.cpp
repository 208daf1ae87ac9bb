#include "tuner/planning/defaults.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tuner/sweep/meaningful_data.hpp"

namespace gtune {
namespace {

/// With no budget, a larger space would take hours.
constexpr std::int64_t kMostWithoutBudget = 5000;
constexpr std::int64_t kUsualBudget = 500;

std::optional<std::string> settle_budget(const UserFamily& family, const DeviceInfo& gpu,
                                         SweepOptions& options) {
  if (options.has_budget()) return std::nullopt;
  Budget& budget = options.budget;
  std::int64_t valid = 0;
  for (const Workload& workload : options.workloads)
    valid = std::max(valid, family.configurations(workload, gpu, options.overrides, {}).count);
  if (const auto fraction = family.user_file().budget_fraction) {
    budget.configs = std::llround(std::ceil(*fraction * static_cast<double>(valid)));
    return std::nullopt;
  }
  if (options.strategy == Strategy::kExhaustive && valid > kMostListed) {
    throw InputError{fmt::format(
        "{} valid configurations are too many for an exhaustive sweep, which takes {}; give --budget", valid,
        kMostListed)};
  }
  if (options.strategy == Strategy::kExhaustive || valid <= kMostWithoutBudget) return std::nullopt;
  budget.configs = kUsualBudget;
  return fmt::format("{} configurations are valid, so this tries {}; --budget changes that.", valid,
                     kUsualBudget);
}

/// Enough to occupy the compilers that the defaults and the reference leave idle.
std::vector<Config> sure_to_be_tried(const UserFamily& family, const DeviceInfo& gpu,
                                     const SweepOptions& options) {
  constexpr std::int64_t kMost = 14;
  if (options.has_budget() || options.shard) return {};
  return family.configurations(options.workloads.front(), gpu, options.overrides, {kMost}).valid;
}

void require_settings_apply(const Family& family, const WorkloadAxes& axes) {
  for (const Setting& setting : family.description().settings) {
    if (!setting.only_for || !axes.settings.contains(setting.name)) continue;
    if (std::ranges::count(axes.precisions, *setting.only_for) == 0) {
      throw InputError{fmt::format("{} applies to {} only, which --precision leaves out", setting.name,
                                   name(*setting.only_for))};
    }
  }
}

}  // namespace

std::vector<Workload> workloads_of(const Family& family, const WorkloadAxes& axes) {
  std::vector<Workload> workloads = combine(family, axes);
  for (const Setting& setting : family.description().settings) {
    if (!setting.default_for || axes.settings.contains(setting.name)) continue;
    for (Workload& workload : workloads)
      workload.settings[setting.name] = setting.default_for(workload.settings);
  }
  return workloads;
}

std::vector<Workload> workloads_to_sweep(const Family& family, WorkloadAxes axes, bool has_user_input) {
  const Description& description = family.description();
  if (axes.sizes.empty()) axes.sizes = description.sizes;
  if (axes.precisions.empty()) axes.precisions = description.precisions;
  if (axes.batches.empty()) axes.batches = description.batches;
  require_settings_apply(family, axes);
  for (const Setting& setting : description.settings) {
    // These choose the test data, which the user's own replaces.
    if (!setting.swept.empty() && !has_user_input) axes.settings.try_emplace(setting.name, setting.swept);
  }
  return workloads_of(family, axes);
}

std::optional<std::string> prepare_sweep(UserFamily& family, const DeviceInfo& gpu, SweepOptions& options,
                                         Compiler& compiler, const Notify& notify) {
  std::optional<std::string> note = settle_budget(family, gpu, options);
  family.prepare(gpu, options.workloads, compiler, sure_to_be_tried(family, gpu, options), notify);
  return note;
}

}  // namespace gtune
