#pragma once

#include "db/records/finding.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

/// What limits a trial, what to change, and what that is worth. Times are those of one call on its batch.
/// A trial that failed has no findings. The split is its own, or that of another measurement of the same.
[[nodiscard]] Explanation explain_trial(const TrialRecords& records);

}  // namespace gtune
