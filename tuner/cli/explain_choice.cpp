#include "tuner/cli/explain_choice.hpp"

#include <algorithm>

#include "common/phrases.hpp"
#include "profiler/analysis/trial/siblings.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/sweep_options.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {
namespace {

Shape without_trailing_ones(Shape shape) {
  while (!shape.empty() && shape.back() == 1) shape.pop_back();
  return shape;
}

bool has_role(const RunTrial& trial, Role role) { return std::ranges::count(trial.roles, role) > 0; }

/// What the flags ask for. An empty list admits all.
struct Wishes {
  std::vector<Shape> sizes;
  std::vector<ElementType> precisions;
  Integers batches;
  std::vector<MemoryMode> modes;
  Assignments assignments;

  Wishes(const Invocation& invocation, const std::string& family) {
    const Flags& flags = invocation.flags;
    for (const std::string& text : split_lists(flags.sizes))
      sizes.push_back(without_trailing_ones(parse_shape(text)));
    for (const std::string& text : split_lists(flags.precisions))
      precisions.push_back(parse_precision("--precision", text));
    for (const std::string& text : split_lists(flags.batches))
      batches.push_back(parse_integer("--batch", text, 1, kMaxBatchElements));
    for (const std::string& text : split_lists(flags.memory))
      modes.push_back(parse_name<MemoryMode>("--memory", text));
    if (!flags.sets.empty())
      assignments = assignments_of(find_family(invocation.families, family), flags.sets);
  }

  [[nodiscard]] bool admit(const Trial& trial) const {
    const auto among = [](const auto& list, const auto& value) {
      return list.empty() || std::ranges::count(list, value) > 0;
    };
    const Workload& workload = trial.workload;
    const auto has_setting = [&](const auto& wish) {
      return workload.settings.contains(wish.first) && among(wish.second, workload.settings.at(wish.first));
    };
    const auto has_parameter = [&](const auto& wish) {
      return trial.config.contains(wish.first) && std::ranges::any_of(wish.second, [&](std::int64_t value) {
               return trial.config.at(wish.first) == Value{value};
             });
    };
    const auto has_word = [&](const auto& wish) {
      return trial.config.contains(wish.first) && among(wish.second, to_text(trial.config.at(wish.first)));
    };
    const Overrides& overrides = assignments.overrides;
    return among(sizes, without_trailing_ones(workload.size.shape())) &&
           among(precisions, workload.precision) && among(batches, workload.batch) &&
           among(modes, memory_mode(trial.config)) &&
           (overrides.variants.empty() ||
            (trial.config.contains("variant") && among(overrides.variants, variant_of(trial)))) &&
           std::ranges::all_of(assignments.settings, has_setting) &&
           std::ranges::all_of(overrides.parameters, has_parameter) &&
           std::ranges::all_of(overrides.words, has_word);
  }
};

}  // namespace

bool chooses_a_trial(const Flags& flags) {
  return flags.baseline || !flags.sizes.empty() || !flags.precisions.empty() || !flags.batches.empty() ||
         !flags.memory.empty() || !flags.sets.empty();
}

bool understands_sets(const Invocation& invocation, const std::string& family) try {
  static_cast<void>(assignments_of(find_family(invocation.families, family), invocation.flags.sets));
  return true;
} catch (const InputError&) {
  return false;
}

const RunTrial* choose_trial(const TrialField& field, const Invocation& invocation) {
  if (field.trials.empty()) return nullptr;
  const Wishes wishes{invocation, field.trials.front().trial.workload.family};
  // Kernels are searched on the GPU, so that is where one that is asked for by name has its rivals.
  const bool on_gpu = field.objective == Objective::kKernel || !wishes.assignments.overrides.empty();
  const auto rank = [&](const RunTrial& entry) {
    const Trial& trial = entry.trial;
    const bool leads =
        has_role(entry, Role::kWinner) || (!wishes.modes.empty() && has_role(entry, Role::kModeWinner));
    const bool by_energy = field.objective == Objective::kEnergy && leads;
    return std::tuple{trial.result.status != Status::kOk, is_on_gpu(trial) != on_gpu, !leads,
                      score(trial, field.objective, by_energy ? field.energy_j(trial.id) : std::nullopt)};
  };
  const RunTrial* best = nullptr;
  for (const RunTrial& entry : field.trials) {
    if (wishes.admit(entry.trial) && (best == nullptr || rank(entry) < rank(*best))) best = &entry;
  }
  return best != nullptr && invocation.flags.baseline ? baseline_for(field, best->trial) : best;
}

const RunTrial* baseline_for(const TrialField& field, const Trial& trial) {
  const RunTrial* found = nullptr;
  for (const RunTrial& entry : field.trials) {
    if (!has_role(entry, Role::kBaseline) || entry.trial.workload != trial.workload) continue;
    if (found == nullptr || is_on_gpu(entry.trial) == is_on_gpu(trial)) found = &entry;
  }
  return found;
}

}  // namespace gtune
