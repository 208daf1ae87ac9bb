#pragma once

#include "viewer/models/sweep_view.hpp"

namespace gtune::viewer {

/// `best` may be null, and stays so unless `trial` passed.
const TrialBrief* faster_of(const TrialBrief* best, const TrialBrief* trial);

/// For each pair of values, the fastest of those trials that have it, and the causes of their failures.
Chart heat_map(const SweepFocus& focus, const Briefs& trials, const std::string& across,
               const std::string& down);

}  // namespace gtune::viewer
