#pragma once

#include "db/records/trace.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {

/// Divides the time in `windows` among upload, compute, download, their overlap, the host and idleness. All
/// GPUs and processes are taken together, and events that overlap on one engine count once.
///
/// Migrations count as uploads and downloads, and so does serving a page fault: as upload, unless pages are
/// moving down. A kernel waits for its faults inside its own interval. So one that met any fault is taken to
/// be stalled whenever a fault is served or pages migrate, and that time is transfer, not compute or overlap.
/// This errs towards transfer, since warps whose pages have arrived do run on. A kernel that met no fault
/// overlaps a migration, such as the next chunk's prefetch, just as it does a copy.
///
/// With `transfers_hidden`, the transfer parts and their busy times are absent, and all the time in which the
/// GPU is active reads as compute. Overhead events are ignored.
[[nodiscard]] TimeBreakdown time_breakdown_of(const Trace& trace, const Windows& windows);

[[nodiscard]] inline TimeBreakdown time_breakdown_of(const Trace& trace) {
  return time_breakdown_of(trace, {trace.window});
}

}  // namespace gtune
