#pragma once

#include "db/records/finding.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {

/// What limits a trial, what to change, and what that is worth. Times are those of one call on its batch.
/// A trial that failed has no findings. The time breakdown may come from another measurement of the same
/// configuration.
[[nodiscard]] Explanation explain_trial(const TrialRecords& records);

/// One quantity of both trials.
struct Contrast {
  Evidence loser;
  Evidence winner;
};

/// Why one trial beats another.
struct HeadToHead {
  bool first_wins = true;
  std::optional<double> speedup;  ///< Frame for frame. Absent if one of them failed.
  bool beyond_noise = false;
  std::vector<ConfigDifference> differences;  ///< From the loser to the winner.
  std::vector<Contrast> contrasts;            ///< Only those in which they differ much.
  /// The loser's explanation, with only the findings that the winner lacks.
  Explanation explanation;
};

[[nodiscard]] HeadToHead head_to_head(const TrialRecords& first, const TrialRecords& second);

}  // namespace gtune
