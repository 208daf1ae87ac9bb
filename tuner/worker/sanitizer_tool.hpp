// Finds compute-sanitizer, and reads its reports.
#pragma once

#include <filesystem>

#include "tuner/measure/device.hpp"

namespace gtune {

/// Looks in this order: $GTUNE_COMPUTE_SANITIZER, the toolkit that gtune was built with, then the PATH or
/// /usr/local/cuda.
std::optional<std::filesystem::path> find_sanitizer();

/// The words that come before the checked program.
std::vector<std::string> sanitizer_command(const std::filesystem::path& sanitizer, CheckKind tool);

/// Warnings do not count as a failure, and a run that the tool could not complete does not count as a pass.
CheckResult result_of_sanitizer(CheckKind tool, const std::string& output, bool has_run_ended);

}  // namespace gtune
