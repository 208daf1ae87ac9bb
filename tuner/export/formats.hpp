// How to recognise each file that `export` and `profile` write, now or in an earlier release.
#pragma once

#include "common/output_file.hpp"

namespace gtune {

extern const OutputFormat kHeaderOutput;
extern const OutputFormat kWinnersOutput;
extern const OutputFormat kCsvOutput;
extern const OutputFormat kT4Output;
extern const OutputFormat kProfileReportOutput;  ///< As text or as JSON.
extern const OutputFormat kTimelineOutput;

}  // namespace gtune
