// Which of a sweep's winners replace the stored ones.
#pragma once

#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// A sweep of part of the space does not show that a stored winner outside that part is slower. If the stored
/// time is no longer comparable, as after an edit or with another driver, this times the old and new winners
/// alternately.
void retime_stored_winners(TrialRunner& runner, std::vector<Outcome>& outcomes);

/// Also stores what is known of each winner's correctness, and gives the trials their roles in `context`.
std::vector<Nomination> nominations_of(TrialRunner& runner, std::vector<Outcome>& outcomes,
                                       const SweepReport& report, SweepContext& context);

}  // namespace gtune
