#include "profiler/capture/spool/spool_reader.hpp"

#include <algorithm>
#include <unordered_map>

namespace gtune {
namespace {

/// A marker follows a kernel with no children by less than this.
constexpr std::int64_t kShortestChildNs = 15'000;

}  // namespace

std::vector<TraceEvent> child_work_among(std::span<const TraceEvent> events,
                                         const std::vector<EventLabel>& labels,
                                         const std::vector<Lane>& lanes) {
  std::unordered_map<std::uint32_t, std::vector<const TraceEvent*>> launches;
  for (const TraceEvent& event : events) {
    if (is_completion_marker(labels[event.label])) launches.try_emplace(event.correlation);
  }
  for (const TraceEvent& event : events) {
    const auto launch = launches.find(event.correlation);
    if (launch != launches.end() && lanes[event.lane].gpu) launch->second.push_back(&event);
  }

  std::vector<TraceEvent> children;
  for (auto& [correlation, work] : launches) {
    std::ranges::sort(work, {}, &TraceEvent::start_ns);
    const TraceEvent* parent = nullptr;
    std::int64_t free_ns = 0;
    for (const TraceEvent* next : work) {
      if (parent != nullptr && next->start_ns - free_ns >= kShortestChildNs) {
        TraceEvent& child = children.emplace_back(*parent);
        child.start_ns = free_ns;
        child.end_ns = next->start_ns;
      }
      if (labels[next->label].activity == Activity::kKernel) parent = next;
      free_ns = std::max(free_ns, next->end_ns);
    }
  }
  return children;
}

}  // namespace gtune
