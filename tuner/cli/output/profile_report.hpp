// What `gtune profile` prints, and `gtune explain` for a profile.
#pragma once

#include <optional>
#include <string>

#include "profiler/analysis/program/program_findings.hpp"
#include "profiler/stored/gather.hpp"

namespace gtune {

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
