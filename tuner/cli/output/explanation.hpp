// What `gtune explain` and `gtune profile` print.
#pragma once

#include <optional>
#include <string>

#include "db/records/finding.hpp"
#include "db/records/json.hpp"
#include "db/store.hpp"
#include "profiler/analysis/program/program_findings.hpp"
#include "profiler/analysis/trial/trial_records.hpp"
#include "profiler/stored/gather.hpp"

namespace gtune {

Json lines_json(const std::vector<HotLine>& lines);

/// The first `most` findings, how many more there are, and what could not be judged.
std::string findings_text(const Explanation& explanation, std::size_t most);

/// An object with `split`, `findings`, `more_findings` and `unjudged`.
Json explanation_json(const Explanation& explanation, std::size_t most);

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

struct ProfileReport {
  std::optional<RunId> run;  ///< Absent if it is not stored.
  const Profile& profile;
  const ProgramAnalysis& analysis;
  std::size_t most_findings = 0;
};

/// Says why there is no time breakdown, and is empty if there is one.
std::string why_no_work(const ProfileReport& report);

std::string profile_text(const ProfileReport& report);
std::string profile_json(const ProfileReport& report);

}  // namespace gtune
