// The files of results that `export` and `profile` write.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/output_file.hpp"
#include "db/records/run.hpp"
#include "db/records/trace.hpp"

namespace gtune {

/// The start of an exported patch. `patch` and `git apply` skip the text before the first file.
inline constexpr std::string_view kPatchOpening = "Written by `gtune export` for ";
inline constexpr std::string_view kTunedPatchOpening = "Written by `gtune tune` for ";

// How to recognise each file, from this release or an earlier one.
extern const OutputFormat kHeaderOutput;
extern const OutputFormat kPatchOutput;
extern const OutputFormat kWinnersOutput;
extern const OutputFormat kCsvOutput;
extern const OutputFormat kT4Output;
extern const OutputFormat kProfileReportOutput;  ///< As text or as JSON.
extern const OutputFormat kTimelineOutput;

/// One row for each trial, with a column for each setting and parameter. No cell reads as a formula.
std::string trials_to_csv(const std::vector<DeviceTrial>& trials);

/// The key under which a T4 file holds a size that is not just a width and a height.
inline constexpr const char* kAxesKey = "axes";

/// "width=64 height=64 depth=32"
std::string axes_text(const Size& size);
/// Undoes axes_text. Unset for any other text.
std::optional<Size> parse_axes(const std::string& text);

/// The T4 results format, with each configuration's latest trial. T4 knows no GPU, workload or memory mode,
/// so whichever of those differ among the trials become part of the configuration. `rows` is set to their
/// number.
std::string trials_to_t4(const std::vector<DeviceTrial>& trials, std::size_t& rows);

/// Writes the timeline as Chrome's trace-event JSON, which Perfetto opens. It is streamed, and replaces the
/// file and fails as write_file_atomically does.
void write_perfetto(const std::filesystem::path& file, const Trace& trace);

}  // namespace gtune
