#pragma once

#include <functional>

#include "db/store.hpp"
#include "tuner/cli/invocation.hpp"

namespace gtune {

/// Whether a flag such as --memory or --baseline chooses among a run's trials.
bool chooses_a_trial(const Flags& flags);

/// Whether the family has every variant, parameter and setting that --set names.
bool understands_sets(const Invocation& invocation, const std::string& family);

/// One device's trials of one family, such as a run's.
struct TrialField {
  std::vector<RunTrial> trials;
  Objective objective = Objective::kThroughput;
  std::function<std::optional<double>(TrialId)> energy_j;
};

/// The best by the objective among those that the flags admit, and with no flags the headline winner.
/// Null if they admit none. Throws InputError.
const RunTrial* choose_trial(const TrialField& field, const Invocation& invocation);

/// The baseline on the same workload, and on the same side of the link if there is one. May be null.
const RunTrial* baseline_for(const TrialField& field, const Trial& trial);

}  // namespace gtune
