#include "profiler/analysis/split.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace gtune {
namespace {

/// What an event means for the split.
enum class Role : std::uint8_t {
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

/// An event starting (+1) or ending (-1).
struct Edge {
  double time_us;
  Role role;
  int change;
};

/// How many events of each role are under way.
class Running {
 public:
  void apply(const Edge& edge) { counts_[static_cast<std::size_t>(edge.role)] += edge.change; }

  [[nodiscard]] bool any(Role role) const { return counts_[static_cast<std::size_t>(role)] > 0; }
  [[nodiscard]] bool uploading() const {
    return any(Role::kCopyUp) || any(Role::kMigrationUp) || (any(Role::kFault) && !any(Role::kMigrationDown));
  }
  [[nodiscard]] bool downloading() const { return any(Role::kCopyDown) || any(Role::kMigrationDown); }
  [[nodiscard]] bool computing() const {
    const bool paging = any(Role::kFault) || any(Role::kMigrationUp) || any(Role::kMigrationDown);
    return any(Role::kCompute) || (any(Role::kFaultingKernel) && !paging);
  }

 private:
  std::array<int, static_cast<std::size_t>(Role::kCount)> counts_{};
};

/// Answers "was a fault being served during this event?" in logarithmic time, as there can be many of both.
class FaultIndex {
 public:
  explicit FaultIndex(const Trace& trace) {
    for (const TraceEvent& event : trace.events) {
      if (event.activity == Activity::kPageFault) faults_.emplace_back(event.start_us, event.end_us);
    }
    std::ranges::sort(faults_);
    for (std::size_t i = 1; i < faults_.size(); ++i) {
      faults_[i].second = std::max(faults_[i].second, faults_[i - 1].second);
    }
  }

  [[nodiscard]] bool overlaps(const TraceEvent& event) const {
    const auto later =
        std::ranges::partition_point(faults_, [&](const auto& fault) { return fault.first < event.end_us; });
    return later != faults_.begin() && std::prev(later)->second > event.start_us;
  }

 private:
  std::vector<std::pair<double, double>> faults_;  ///< Each start, with the latest end up to that fault.
};

std::optional<Role> role_of(const TraceEvent& event, const FaultIndex& faults) {
  switch (event.activity) {
    case Activity::kUpload:
      return Role::kCopyUp;
    case Activity::kDownload:
      return Role::kCopyDown;
    case Activity::kMigrationUp:
      return Role::kMigrationUp;
    case Activity::kMigrationDown:
      return Role::kMigrationDown;
    case Activity::kPageFault:
      return Role::kFault;
    case Activity::kKernel:
      return faults.overlaps(event) ? Role::kFaultingKernel : Role::kCompute;
    case Activity::kDeviceCopy:
      return Role::kCompute;
    case Activity::kApiCall:
    case Activity::kHostCopy:
      return Role::kHost;
    case Activity::kOverhead:
    case Activity::kRange:
      break;
  }
  return std::nullopt;
}

std::vector<Edge> edges_of(const Trace& trace) {
  const FaultIndex faults{trace};
  std::vector<Edge> edges;
  for (const TraceEvent& event : trace.events) {
    const std::optional<Role> role = role_of(event, faults);
    const double start_us = std::max(event.start_us, 0.0);
    const double end_us = std::min(event.end_us, trace.duration_us);
    if (role && start_us < end_us) {
      edges.push_back({start_us, *role, +1});
      edges.push_back({end_us, *role, -1});
    }
  }
  std::ranges::sort(edges, {}, &Edge::time_us);
  return edges;
}

/// Adds a stretch of time in which nothing starts or ends. The transfer parts are present unless hidden.
void add_stretch(const Running& running, double length_us, bool transfers_hidden, Split& split) {
  const bool up = running.uploading();
  const bool compute = running.computing();
  const bool down = running.downloading();
  if (!up && !compute && !down) {
    (running.any(Role::kHost) ? split.host_us : split.idle_us) += length_us;
  } else if (transfers_hidden) {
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

Split split_of(const Trace& trace) {
  Split split{.total_us = trace.duration_us};
  if (!trace.transfers_hidden) {
    split.upload_us = split.download_us = split.overlapped_us = 0.0;
    split.upload_busy_us = split.download_busy_us = 0.0;
  }
  Running running;
  double now_us = 0;
  for (const Edge& edge : edges_of(trace)) {
    add_stretch(running, edge.time_us - now_us, trace.transfers_hidden, split);
    running.apply(edge);
    now_us = edge.time_us;
  }
  split.idle_us += trace.duration_us - now_us;
  return split;
}

}  // namespace gtune
