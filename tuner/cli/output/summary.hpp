#pragma once

#include <string>

#include "tuner/planning/dry_run.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

/// What a sweep prints at its end: one screen for each size and settings.
std::string summary_of(const SweepReport& report);

std::string summary_of(const DryRun& dry_run);

}  // namespace gtune
