#pragma once

#include <string>
#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// One row for each trial, with a column for each setting and parameter. No cell reads as a formula.
std::string trials_to_csv(const std::vector<DeviceTrial>& trials);

}  // namespace gtune
