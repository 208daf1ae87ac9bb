// What `gtune explain` prints for a sweep's trials.
#pragma once

#include "db/store.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

struct ExplainedTrial {
  TrialRecords records;
  std::optional<RunId> run;  ///< From which it was chosen.
  std::string why_this_one;  ///< Empty if it was asked for by id.
  std::optional<TrialId> baseline;
};

std::string explained_text(const ExplainedTrial& explained, std::size_t most_findings);
std::string explained_json(const ExplainedTrial& explained, std::size_t most_findings);

std::string head_to_head_text(const TrialRecords& first, const TrialRecords& second,
                              std::size_t most_findings);
std::string head_to_head_json(const TrialRecords& first, const TrialRecords& second,
                              std::size_t most_findings);

}  // namespace gtune
