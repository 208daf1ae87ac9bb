#pragma once

#include <string>

#include "tuner/sweep/report.hpp"

namespace gtune {

/// A sweep's closing words: one screen for each size and settings.
std::string summary_of(const SweepReport& report);

}  // namespace gtune
