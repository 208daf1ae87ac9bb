#pragma once

#include <vector>

#include "db/records/device.hpp"
#include "db/records/finding.hpp"

namespace gtune {

/// The whole-call findings that one traced call shows, largest gain first. Their gains are estimates, and
/// their times are the traced call's.
[[nodiscard]] std::vector<Finding> call_findings(const Trace& trace, const Limits& limits);

}  // namespace gtune
