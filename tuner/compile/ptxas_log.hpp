#pragma once

#include <string>
#include <string_view>

#include "db/records/trial.hpp"

namespace gtune {

/// The figures that `ptxas -v` gives for one kernel. Those that it leaves out stay unknown.
KernelReport parse_ptxas_log(std::string_view log, std::string_view symbol);

/// Returns a failed compile's log with its first error on the first line. Lists show only the first line,
/// which would otherwise often be a warning or ptxas statistics.
std::string with_cause_first(std::string log);

/// Whether a compile failed by exceeding the GPU's resources, which is not an error in the source.
bool exceeds_gpu_limits(std::string_view log);

}  // namespace gtune
