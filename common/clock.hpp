#pragma once

#include <string>

namespace gtune {

/// The present time in UTC, as 2026-01-31T12:00:00Z.
std::string utc_now();

}  // namespace gtune
