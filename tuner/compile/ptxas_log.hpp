#pragma once

#include <string>
#include <string_view>

#include "db/records/trial.hpp"

namespace gtune {

/// The figures that `ptxas -v` gives for one kernel. Those that it leaves out stay unknown.
KernelReport parse_ptxas_log(std::string_view log, std::string_view symbol);

/// A failed compile's log, with its first error repeated at the top unless it is there. Lists show only that
/// line, which otherwise is often a warning or one of ptxas's figures.
std::string with_cause_first(std::string log);

/// Whether a failed compile asked for more than a GPU has, which is no fault of the source.
bool exceeds_gpu_limits(std::string_view log);

}  // namespace gtune
