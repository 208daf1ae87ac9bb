#include "profiler/analysis/split.hpp"

#include <optional>

namespace gtune {
namespace {

/// What an event means for the time breakdown.
enum class SplitRole : std::uint8_t {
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

std::optional<SplitRole> role_of(Activity activity, bool meets_fault) {
  switch (activity) {
    case Activity::kUpload:
      return SplitRole::kCopyUp;
    case Activity::kDownload:
      return SplitRole::kCopyDown;
    case Activity::kMigrationUp:
      return SplitRole::kMigrationUp;
    case Activity::kMigrationDown:
      return SplitRole::kMigrationDown;
    case Activity::kPageFault:
      return SplitRole::kFault;
    case Activity::kKernel:
      return meets_fault ? SplitRole::kFaultingKernel : SplitRole::kCompute;
    case Activity::kDeviceCopy:
      return SplitRole::kCompute;
    case Activity::kApiCall:
    case Activity::kHostCopy:
      return SplitRole::kHost;
    case Activity::kOverhead:
    case Activity::kRange:
      break;
  }
  return std::nullopt;
}

Split empty_split(double total_us, bool transfers_hidden) {
  Split split{.total_us = total_us};
  if (!transfers_hidden) {
    split.upload_us = split.download_us = split.overlapped_us = 0.0;
    split.upload_busy_us = split.download_busy_us = 0.0;
  }
  return split;
}

/// Adds an interval in which nothing starts or ends.
void add_interval(const IntervalWalker<SplitRole>& running, double length_us, Split& split) {
  using enum SplitRole;
  const bool paging = running.any(kFault) || running.any(kMigrationUp) || running.any(kMigrationDown);
  const bool up =
      running.any(kCopyUp) || running.any(kMigrationUp) || (paging && !running.any(kMigrationDown));
  const bool compute = running.any(kCompute) || (running.any(kFaultingKernel) && !paging);
  const bool down = running.any(kCopyDown) || running.any(kMigrationDown);
  if (!up && !compute && !down) {
    (running.any(kHost) ? split.host_us : split.idle_us) += length_us;
  } else if (!split.upload_us) {
    split.compute_us += length_us;
    split.compute_busy_us += length_us;
  } else {
    if (up) *split.upload_busy_us += length_us;
    if (compute) split.compute_busy_us += length_us;
    if (down) *split.download_busy_us += length_us;
    double& alone_us = up ? *split.upload_us : down ? *split.download_us : split.compute_us;
    const bool overlapped = (up && down) || (compute && (up || down));
    (overlapped ? *split.overlapped_us : alone_us) += length_us;
  }
}

}  // namespace

Split split_of(const Trace& trace, const Windows& windows) {
  const auto faults = faults_of(trace);
  Split split = empty_split(in_us(duration_ns(windows)), trace.transfers_hidden);
  IntervalWalker<SplitRole> running{trace.window.start_ns, [&](std::int64_t from, std::int64_t to) {
                                      add_interval(running, in_us(overlap_ns(windows, {from, to})), split);
                                    }};
  for (const TraceEvent& event : trace.events) {
    if (const auto role =
            role_of(trace.label_of(event).activity, faults.overlaps(event.start_ns, event.end_ns)))
      running.add(event.start_ns, event.end_ns, *role);
  }
  running.advance_to(trace.window.end_ns);
  return split;
}

}  // namespace gtune
