// The time that tracing adds to a call or a record, in units of one untraced launch.
#pragma once

#include "profiler/analysis/call/linked_trace.hpp"

namespace gtune {

/// On an H100 the driver took 4 to 6 us longer for each record of a fault or a migration.
inline constexpr double kTracingPerPaging = 1.1;

/// On an H100, tracing added about 2 us to a launch of 4. JAX makes several calls and ranges for each
/// operator, which took 11 us longer.
inline double tracing_of_launch(const LinkedTrace& trace) {
  return trace.framework() == Framework::kJax ? 2.7 : 0.5;
}

/// On an H100, tracing added 26 us to a copy in JAX. Otherwise it added 3 us to a download, 0.9 us to an
/// upload that is only queued, and 1.6 us to one that the host waits for.
inline double tracing_of_copy(const LinkedTrace& trace, const TraceEvent& copy) {
  if (trace.framework() == Framework::kJax) return 6;
  if (trace.activity(copy) == Activity::kDownload) return 0.7;
  const TraceEvent* call = trace.call_of(copy);
  const bool is_queued =
      call != nullptr && trace.name(*call).ends_with("Async") && !is_pageable(trace.trace().label_of(copy));
  return is_queued ? 0.22 : 0.4;
}

}  // namespace gtune
