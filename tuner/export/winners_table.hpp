// The table of winners that every exported header has.
#pragma once

#include <string>
#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// C++11 that defines Winner, kWinnerCount and kWinners.
std::string winners_table(const std::vector<Winner>& winners);

}  // namespace gtune
