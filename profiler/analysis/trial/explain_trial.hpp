#pragma once

#include "db/records/finding.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

/// What limits a trial, what to change, and what that is worth. Times are those of one call on its batch.
/// A trial that failed has no findings. The time breakdown may come from another measurement of the same
/// configuration.
[[nodiscard]] Explanation explain_trial(const TrialRecords& records);

}  // namespace gtune
