// Findings and comparisons as text, for the terminal, the window and the report.
#pragma once

#include "db/records/finding.hpp"
#include "profiler/analysis/comparison/comparison.hpp"

namespace gtune {

/// With its unit.
std::string value_text(const Evidence& evidence);
/// Each number with its source.
std::string evidence_text(const Finding& finding);
/// "3.08x, 104 ms to 33.6 ms (estimated)", or empty if there is no speedup.
std::string speedup_text(const Finding& finding);
std::string place_text(const Place& place);
/// The commonest stall reason of a line, in plain words.
std::string stall_text(const HotLine& line);
std::string lines_text(const std::vector<HotLine>& lines);

std::vector<std::string> difference_headings();
std::vector<std::string> difference_cells(const Difference& difference);
std::string caveat_text(Caveat caveat);
std::string group_title(const EventGroup& group);
/// "44.0 ms in 244"
std::string total_text(const EventGroup& group);
std::string row_title(const EventRow& row);
/// How many rows have each verdict.
std::string tally_text(const WinnerComparison& comparison);
std::string tally_text(const EventComparison& comparison);
std::string steady_text(const std::optional<Difference>& steady);

}  // namespace gtune
