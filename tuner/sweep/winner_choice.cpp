#include "tuner/sweep/winner_choice.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "tuner/measure/transfer_config.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

runtime::Situation situation(const DeviceInfo& device, const Workload& workload) {
  const Size& size = workload.size;
  runtime::Situation where{device.name, device.compute_capability, size.width(), size.height(),
                           workload.batch};
  for (std::size_t axis = 2; axis < size.axes().size(); ++axis)
    where.further_axes.push_back(size.length_at(axis));
  return where;
}

bool in_range(const Config& config, const Parameter& parameter) {
  if (!parameter.words.empty())
    return std::ranges::count(parameter.words, to_text(config.at(parameter.name))) > 0;
  const auto* value = std::get_if<std::int64_t>(&config.at(parameter.name));
  return value != nullptr && *value >= parameter.min && *value <= parameter.max;
}

bool meets_requirements(const Config& config, const VariantSpace& variant) {
  // A winner lacks the parameters that were added after it was tuned. They take the values that keep the
  // earlier behaviour.
  const auto allowed = [&](const Parameter& p) { return !config.contains(p.name) || in_range(config, p); };
  const auto holds = [&](const Constraint& c) { return !c.waived_by.empty() || c.holds(config); };
  return std::ranges::all_of(variant.parameters, allowed) && std::ranges::all_of(variant.constraints, holds);
}

bool has_only(const Config& config, const VariantSpace& variant) {
  const std::vector<Parameter> pipeline = transfer_parameters();
  return std::ranges::all_of(config, [&](const auto& entry) {
    if (entry.first == "variant" || entry.first == "memory") return true;
    const auto parameter = std::ranges::find(pipeline, entry.first, &Parameter::name);
    if (parameter != pipeline.end()) return in_range(config, *parameter);
    return std::ranges::count(variant.parameters, entry.first, &Parameter::name) > 0;
  });
}

}  // namespace

bool is_runnable(const Family& family, const Winner& winner) try {
  const Trial& trial = winner.trial;
  require_valid(family, trial.workload);
  if (!trial.config.contains("variant") || winner.device.processors < 1) return false;
  return std::ranges::any_of(family.space(trial.workload, winner.device), [&](const VariantSpace& variant) {
    return Value{variant.name} == trial.config.at("variant") && has_only(trial.config, variant) &&
           meets_requirements(trial.config, variant);
  });
} catch (const InputError&) {
  return false;
}

runtime::Distance distance_to(const Family& family, const Winner& winner, const Workload& workload,
                              const DeviceInfo& device) {
  return distance(situation(winner.device, winner.trial.workload), situation(device, workload),
                  family.tune_alike(winner.trial.workload, workload));
}

const Winner* nearest_winner(const Family& family, const std::vector<Winner>& winners,
                             const Workload& workload, const DeviceInfo& device) {
  const auto rank = [&](const Winner& winner) {
    return std::tuple{is_on_gpu(winner.trial), distance_to(family, winner, workload, device),
                      winner.trial.workload.settings != workload.settings};
  };
  const auto can_run = [&](const Trial& trial) {
    const Config& config = trial.config;
    const bool same_settings = family.tune_alike(trial.workload, workload);
    if (!family.suits(workload, config) ||
        (!same_settings && family.suitability(workload, config) != Suitability::kPromising))
      return false;
    return device.kind == DeviceKind::kCpu ||
           needs_of(family.job(workload, config), gpu_of(device)).shared_bytes <=
               gpu_of(device).shared_bytes_per_block;
  };
  const Winner* nearest = nullptr;
  for (const Winner& winner : winners) {
    const CallerMemory memory = caller_memory(memory_mode(winner.trial.config));
    if (winner.device.kind != device.kind || winner.trial.workload.precision != workload.precision) continue;
    if (memory != CallerMemory::kPageable && memory != CallerMemory::kDevice) continue;
    if (!is_runnable(family, winner) || (nearest != nullptr && !(rank(winner) < rank(*nearest)))) continue;
    if (can_run(winner.trial)) nearest = &winner;
  }
  return nearest;
}

}  // namespace gtune
