#include "profiler/analysis/time_breakdown.hpp"

namespace gtune {
namespace {

using RunningActivities = IntervalWalker<Activity, names_of(Activity{}).size()>;

TimeBreakdown empty_breakdown(double total_us, bool transfers_hidden) {
  TimeBreakdown breakdown{.total_us = total_us};
  if (!transfers_hidden) {
    breakdown.upload_us = breakdown.download_us = breakdown.overlapped_us = 0.0;
    breakdown.upload_busy_us = breakdown.download_busy_us = 0.0;
  }
  return breakdown;
}

/// Adds an interval in which nothing starts or ends.
void add_interval(const RunningActivities& running, double length_us, TimeBreakdown& breakdown) {
  using enum Activity;
  const bool paging = running.any(kPageFault) || running.any(kMigrationUp) || running.any(kMigrationDown);
  const bool up =
      running.any(kUpload) || running.any(kMigrationUp) || (paging && !running.any(kMigrationDown));
  const bool compute = running.any(kDeviceCopy) || (running.any(kKernel) && !paging);
  const bool down = running.any(kDownload) || running.any(kMigrationDown);
  if (!up && !compute && !down) {
    (running.any(kApiCall) || running.any(kHostCopy) ? breakdown.host_us : breakdown.idle_us) += length_us;
  } else if (!breakdown.upload_us) {
    breakdown.compute_us += length_us;
    breakdown.compute_busy_us += length_us;
  } else {
    if (up) *breakdown.upload_busy_us += length_us;
    if (compute) breakdown.compute_busy_us += length_us;
    if (down) *breakdown.download_busy_us += length_us;
    double& alone_us = up ? *breakdown.upload_us : down ? *breakdown.download_us : breakdown.compute_us;
    const bool overlapped = (up && down) || (compute && (up || down));
    (overlapped ? *breakdown.overlapped_us : alone_us) += length_us;
  }
}

}  // namespace

TimeBreakdown time_breakdown_of(const Trace& trace, const Windows& windows) {
  const Windows faults = faults_of(trace);
  TimeBreakdown breakdown = empty_breakdown(in_us(duration_ns(windows)), trace.transfers_hidden);
  RunningActivities running{trace.window.start_ns, [&](std::int64_t from, std::int64_t to) {
                              add_interval(running, in_us(overlap_ns(windows, {from, to})), breakdown);
                            }};
  for (const TraceEvent& event : trace.events) {
    const Activity activity = trace.activity_of(event);
    if (activity == Activity::kOverhead || activity == Activity::kRange) continue;
    // Paging stalls only a kernel that meets a fault. Any other kernel runs on, as a copy within the GPU
    // does.
    const bool runs_on = activity == Activity::kKernel && !meets(faults, event);
    running.add(event.start_ns, event.end_ns, runs_on ? Activity::kDeviceCopy : activity);
  }
  running.advance_to(trace.window.end_ns);
  return breakdown;
}

}  // namespace gtune
