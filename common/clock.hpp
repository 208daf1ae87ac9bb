#pragma once

#include <chrono>
#include <string>

namespace gtune {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

inline double seconds_since(Clock::time_point start) { return Seconds{Clock::now() - start}.count(); }

/// The present time in UTC, as 2026-01-31T12:00:00Z.
std::string utc_now();

}  // namespace gtune
