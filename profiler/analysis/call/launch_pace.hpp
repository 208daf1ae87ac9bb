#pragma once

#include "profiler/analysis/call/linked_trace.hpp"

namespace gtune {

/// The least time that the host needs to make the launches in `windows`, however fast the GPU is. `launch_us`
/// is the time of one untraced launch.
[[nodiscard]] double least_launching_us(const LinkedTrace& trace, const Windows& windows, double launch_us);

}  // namespace gtune
