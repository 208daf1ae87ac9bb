#pragma once

#include <string>
#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// The T4 results format, with each configuration's latest trial. T4 knows no GPU, workload or memory mode,
/// so whichever of those differ among the trials become part of the configuration. `rows` is set to their
/// number.
std::string trials_to_t4(const std::vector<DeviceTrial>& trials, std::size_t& rows);

}  // namespace gtune
