#include "tuner/export/formats.hpp"

#include <algorithm>

#include "db/records/json_support.hpp"
#include "tuner/search/recorded_space.hpp"

namespace gtune {
namespace {

using Text = std::string_view;

/// For the formats that cannot be told by their start.
constexpr std::uint64_t kWholeFile = std::uint64_t{1} << 30U;

bool contains(Text text, Text part) { return text.find(part) != Text::npos; }
Text first_line(Text text) { return text.substr(0, text.find_first_of("\r\n")); }
Text after_first_line(Text text) { return text.substr(std::min(text.find('\n'), text.size() - 1) + 1); }
Text last_line(Text text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

/// A source file into which a header was pasted goes on after the include guard.
bool is_header(Text text) {
  const Text opening = first_line(text);
  return opening.starts_with("// ") && contains(opening, " as tuned by gtune ") &&
         contains(opening, "Written by `gtune export") && last_line(text).starts_with("#endif");
}

bool is_patch(Text text) { return text.starts_with(kPatchOpening) || text.starts_with(kTunedPatchOpening); }

/// Reading the winners in it finds any other fault.
bool is_winners_file(Text text) { return text.starts_with('{') && contains(text, R"("gtune-winners")"); }

/// A column that the user has put before or after gtune's makes the file the user's.
bool is_trials_csv(Text text) {
  const Text headings = first_line(text);
  return headings.starts_with("device,family,width,height,precision,batch,") &&
         (headings.ends_with(",measured_at,reason,trial") || headings.ends_with(",measured_at,reason") ||
          headings.ends_with(",reason,trial,depth,axes"));
}

bool is_own_t4(Text text) { return is_t4_from_gtune(Json::parse(text, nullptr, false)); }

bool is_profile_report(Text text) {
  if (const Json report = Json::parse(text, nullptr, false); report.is_object())
    return report.contains("program") && report.contains("lost_records") && report.contains("findings");
  const Text summary = first_line(after_first_line(text));
  const bool has_ending = contains(summary, ", exit status ") || contains(summary, ", killed by signal ");
  return (contains(summary, " traced") && has_ending) ||
         text.starts_with("The program never used CUDA, so there is nothing to profile.") ||
         (text.starts_with("Warning: ") && last_line(text) == "No kernel or copy was recorded.");
}

bool is_timeline(Text text) { return first_line(text) == R"({"displayTimeUnit":"ns","traceEvents":[)"; }

}  // namespace

const OutputFormat kHeaderOutput{"a header as `gtune export` wrote it", is_header, kWholeFile};
const OutputFormat kPatchOutput{"a patch from `gtune export` or `gtune tune`", is_patch};
const OutputFormat kWinnersOutput{"a winners file from `gtune export`", is_winners_file, kWholeFile};
const OutputFormat kCsvOutput{"a CSV file as `gtune export` wrote it", is_trials_csv, kWholeFile};
const OutputFormat kT4Output{"a T4 file from `gtune export`", is_own_t4, kWholeFile};
const OutputFormat kProfileReportOutput{"a report from `gtune profile`", is_profile_report, kWholeFile};
const OutputFormat kTimelineOutput{"a timeline from `gtune profile`", is_timeline};

}  // namespace gtune
