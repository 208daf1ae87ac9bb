// Walking a timeline once, in memory that does not grow with it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

/// Sorted and disjoint.
using Windows = std::vector<Window>;

/// How much of an interval lies within the windows.
inline std::int64_t overlap_ns(const Windows& windows, Window interval) {
  std::int64_t sum_ns = 0;
  auto window = std::ranges::upper_bound(windows, interval.start_ns, {}, &Window::end_ns);
  for (; window != windows.end() && window->start_ns < interval.end_ns; ++window)
    sum_ns += std::min(window->end_ns, interval.end_ns) - std::max(window->start_ns, interval.start_ns);
  return sum_ns;
}

inline bool starts_within(const Windows& windows, const TraceEvent& event) {
  return overlap_ns(windows, {event.start_ns, event.start_ns + 1}) > 0;
}

inline bool meets(const Windows& windows, const TraceEvent& event) {
  const auto window = std::ranges::upper_bound(windows, event.start_ns, {}, &Window::end_ns);
  return window != windows.end() && window->start_ns < event.end_ns;
}

inline std::int64_t duration_ns(const Windows& windows) {
  std::int64_t sum_ns = 0;
  for (const Window& window : windows) sum_ns += window.duration_ns();
  return sum_ns;
}

/// The union of the intervals. Empty intervals are dropped.
inline Windows united(std::vector<Window> intervals) {
  std::ranges::sort(intervals, {}, &Window::start_ns);
  Windows windows;
  for (const Window& interval : intervals) {
    if (interval.duration_ns() <= 0) continue;
    if (windows.empty() || interval.start_ns > windows.back().end_ns) windows.push_back(interval);
    windows.back().end_ns = std::max(windows.back().end_ns, interval.end_ns);
  }
  return windows;
}

inline Windows united(Windows windows, const Windows& more) {
  windows.insert(windows.end(), more.begin(), more.end());
  return united(std::move(windows));
}

/// The times at which any event is under way whose label `fits`.
Windows windows_of(const Trace& trace, const auto& fits) {
  if (std::ranges::none_of(trace.labels, fits)) return {};
  Windows intervals;
  for (const TraceEvent& event : trace.events) {
    if (fits(trace.label_of(event))) intervals.push_back({event.start_ns, event.end_ns});
  }
  return united(std::move(intervals));
}

inline Windows faults_of(const Trace& trace) {
  return windows_of(trace, [](const EventLabel& label) { return label.activity == Activity::kPageFault; });
}

/// Cuts intervals, given in the order of their starts, into shorter intervals in which none starts or ends.
/// `Kind` is an enum with `Kinds` values.
template <class Kind, std::size_t Kinds>
class IntervalWalker {
 public:
  using Visit = std::function<void(std::int64_t from, std::int64_t to)>;

  IntervalWalker(std::int64_t start, Visit visit) : now_{start}, visit_{std::move(visit)} {}

  void add(std::int64_t start, std::int64_t end, Kind kind) {
    advance_to(start);
    if (end <= now_) return;
    ++running(kind);
    ends_.emplace(end, kind);
  }

  /// Visits all intervals up to `time`.
  void advance_to(std::int64_t time) {
    for (; !ends_.empty() && ends_.top().first <= time; ends_.pop()) {
      visit_up_to(ends_.top().first);
      --running(ends_.top().second);
    }
    visit_up_to(time);
  }

  /// Whether one is under way in the interval that is being visited.
  [[nodiscard]] bool any(Kind kind) const { return running_[static_cast<std::size_t>(kind)] > 0; }

 private:
  int& running(Kind kind) { return running_[static_cast<std::size_t>(kind)]; }

  void visit_up_to(std::int64_t time) {
    if (time > now_) visit_(std::exchange(now_, time), time);
  }

  std::int64_t now_;
  Visit visit_;
  std::array<int, Kinds> running_{};
  std::priority_queue<std::pair<std::int64_t, Kind>, std::vector<std::pair<std::int64_t, Kind>>,
                      std::greater<>>
      ends_;
};

}  // namespace gtune
