#include "profiler/analysis/time_breakdown.hpp"

#include <optional>

namespace gtune {
namespace {

/// What an event means for the time breakdown.
enum class BreakdownRole : std::uint8_t {
  kCopyUp,
  kCopyDown,
  kMigrationUp,
  kMigrationDown,
  kFault,
  kCompute,
  kFaultingKernel,
  kHost,
  kCount
};

std::optional<BreakdownRole> role_of(Activity activity, bool meets_fault) {
  switch (activity) {
    case Activity::kUpload:
      return BreakdownRole::kCopyUp;
    case Activity::kDownload:
      return BreakdownRole::kCopyDown;
    case Activity::kMigrationUp:
      return BreakdownRole::kMigrationUp;
    case Activity::kMigrationDown:
      return BreakdownRole::kMigrationDown;
    case Activity::kPageFault:
      return BreakdownRole::kFault;
    case Activity::kKernel:
      return meets_fault ? BreakdownRole::kFaultingKernel : BreakdownRole::kCompute;
    case Activity::kDeviceCopy:
      return BreakdownRole::kCompute;
    case Activity::kApiCall:
    case Activity::kHostCopy:
      return BreakdownRole::kHost;
    case Activity::kOverhead:
    case Activity::kRange:
      break;
  }
  return std::nullopt;
}

TimeBreakdown empty_breakdown(double total_us, bool transfers_hidden) {
  TimeBreakdown breakdown{.total_us = total_us};
  if (!transfers_hidden) {
    breakdown.upload_us = breakdown.download_us = breakdown.overlapped_us = 0.0;
    breakdown.upload_busy_us = breakdown.download_busy_us = 0.0;
  }
  return breakdown;
}

/// Adds an interval in which nothing starts or ends.
void add_interval(const IntervalWalker<BreakdownRole>& running, double length_us, TimeBreakdown& breakdown) {
  using enum BreakdownRole;
  const bool paging = running.any(kFault) || running.any(kMigrationUp) || running.any(kMigrationDown);
  const bool up =
      running.any(kCopyUp) || running.any(kMigrationUp) || (paging && !running.any(kMigrationDown));
  const bool compute = running.any(kCompute) || (running.any(kFaultingKernel) && !paging);
  const bool down = running.any(kCopyDown) || running.any(kMigrationDown);
  if (!up && !compute && !down) {
    (running.any(kHost) ? breakdown.host_us : breakdown.idle_us) += length_us;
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
  const auto faults = faults_of(trace);
  TimeBreakdown breakdown = empty_breakdown(in_us(duration_ns(windows)), trace.transfers_hidden);
  IntervalWalker<BreakdownRole> running{
      trace.window.start_ns, [&](std::int64_t from, std::int64_t to) {
        add_interval(running, in_us(overlap_ns(windows, {from, to})), breakdown);
      }};
  for (const TraceEvent& event : trace.events) {
    if (const auto role =
            role_of(trace.label_of(event).activity, faults.overlaps(event.start_ns, event.end_ns)))
      running.add(event.start_ns, event.end_ns, *role);
  }
  running.advance_to(trace.window.end_ns);
  return breakdown;
}

}  // namespace gtune
