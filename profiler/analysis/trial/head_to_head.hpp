#pragma once

#include "db/records/finding.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

/// One quantity of both trials.
struct Contrast {
  Evidence loser;
  Evidence winner;
};

/// Why one trial beats another.
struct HeadToHead {
  bool first_wins = true;
  std::optional<double> gain;  ///< Frame for frame. Absent if one of them failed.
  bool beyond_noise = false;
  std::vector<ConfigDifference> differences;  ///< From the loser to the winner.
  std::vector<Contrast> contrasts;            ///< Only those in which they differ much.
  /// The loser's explanation, with only the findings that the winner lacks.
  Explanation explanation;
};

[[nodiscard]] HeadToHead head_to_head(const TrialRecords& first, const TrialRecords& second);

}  // namespace gtune
