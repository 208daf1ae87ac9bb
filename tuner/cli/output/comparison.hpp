// What `gtune compare` prints.
#pragma once

#include "profiler/stored/sides.hpp"

namespace gtune {

std::string comparison_text(const ComparedSides& sides, const WinnerComparison& comparison);
std::string comparison_text(const ComparedSides& sides, const EventComparison& comparison);
std::string comparison_json(const ComparedSides& sides, const WinnerComparison& comparison);
std::string comparison_json(const ComparedSides& sides, const EventComparison& comparison);

}  // namespace gtune
