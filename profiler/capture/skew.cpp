#include "profiler/capture/timeline.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace gtune {
namespace {

constexpr std::int64_t kUnbounded = std::numeric_limits<std::int64_t>::max() / 4;
constexpr std::int64_t kShortestStepNs = 10'000'000;
constexpr std::int64_t kMostSteps = 100'000;
/// The shift changes by at most one part in this many of the time that passes: 100 ppm, twice what quartz
/// clocks differ by. A kernel's duration changes by no more.
constexpr std::int64_t kDriftDivisor = 10'000;

/// What to add to one GPU's stamps: a line through evenly spaced points.
class ShiftCurve {
 public:
  explicit ShiftCurve(Window span)
      : start_ns_{span.start_ns},
        step_ns_{std::max(kShortestStepNs, span.duration_ns() / kMostSteps)},
        points_(static_cast<std::size_t>(span.duration_ns() / step_ns_ + 2)) {}

  void at_least(std::int64_t time_ns, std::int64_t shift_ns) {
    for (Point& point : around(time_ns)) point.least_ns = std::max(point.least_ns, shift_ns);
  }

  void at_most(std::int64_t time_ns, std::int64_t shift_ns) {
    for (Point& point : around(time_ns)) point.most_ns = std::min(point.most_ns, shift_ns);
  }

  /// Lets each bound hold for its neighbours too, less what the clocks can drift in between.
  void spread_bounds() {
    const auto inherit = [&](Point& point, const Point& neighbour) {
      point.least_ns = std::max(point.least_ns, neighbour.least_ns - step_ns_ / kDriftDivisor);
      point.most_ns = std::min(point.most_ns, neighbour.most_ns + step_ns_ / kDriftDivisor);
    };
    for (std::size_t i = 1; i < points_.size(); ++i) inherit(points_[i], points_[i - 1]);
    for (std::size_t i = points_.size() - 1; i > 0; --i) inherit(points_[i - 1], points_[i]);
  }

  std::int64_t corrected(std::int64_t time_ns) {
    const std::span<Point> ends = around(time_ns);
    const std::int64_t rise_ns = ends[1].shift_ns() - ends[0].shift_ns();
    return time_ns + ends[0].shift_ns() + rise_ns * ((time_ns - start_ns_) % step_ns_) / step_ns_;
  }

 private:
  struct Point {
    std::int64_t least_ns = -kUnbounded;
    std::int64_t most_ns = 0;

    [[nodiscard]] std::int64_t shift_ns() const { return std::max(least_ns, most_ns); }
  };

  std::span<Point> around(std::int64_t time_ns) {
    return std::span{points_}.subspan(static_cast<std::size_t>((time_ns - start_ns_) / step_ns_), 2);
  }

  std::int64_t start_ns_;
  std::int64_t step_ns_;
  std::vector<Point> points_;
};

/// The API calls among some events, as indices, which take a sixth of the room.
class CallIndex {
 public:
  CallIndex(std::span<const TraceEvent> events, const std::vector<EventLabel>& labels) : events_{events} {
    calls_.reserve(events.size());
    for (std::uint32_t i = 0; i < events.size(); ++i) {
      const EventLabel& label = labels[events[i].label];
      if (label.activity != Activity::kApiCall || events[i].correlation == 0) continue;
      calls_.push_back(i);
      if (label.name == "cudaDeviceSynchronize" || label.name == "cuCtxSynchronize") full_waits_.push_back(i);
    }
    std::ranges::sort(calls_, {}, [&](std::uint32_t i) { return events[i].correlation; });
    std::ranges::sort(full_waits_, {}, [&](std::uint32_t i) { return events[i].start_ns; });
  }

  [[nodiscard]] const TraceEvent* launcher_of(const TraceEvent& work) const {
    const TraceEvent* call = first_from(calls_, &TraceEvent::correlation, work.correlation);
    return call != nullptr && call->correlation == work.correlation ? call : nullptr;
  }

  /// The next call that waits for all that its GPU has to do.
  [[nodiscard]] const TraceEvent* full_wait_after(const TraceEvent& call) const {
    return first_from(full_waits_, &TraceEvent::start_ns, call.end_ns);
  }

 private:
  template <class Key>
  const TraceEvent* first_from(const std::vector<std::uint32_t>& indices, Key TraceEvent::*member,
                               Key key) const {
    const auto found =
        std::ranges::lower_bound(indices, key, {}, [&](std::uint32_t i) { return events_[i].*member; });
    return found == indices.end() ? nullptr : &events_[*found];
  }

  std::span<const TraceEvent> events_;
  std::vector<std::uint32_t> calls_;
  std::vector<std::uint32_t> full_waits_;
};

bool returns_with_the_data(const EventLabel& call, const EventLabel& work) {
  return work.activity == Activity::kDownload && call.name.find("Memcpy") != std::string::npos &&
         !call.name.ends_with("Async");
}

}  // namespace

void correct_skew(std::span<TraceEvent> events, const std::vector<EventLabel>& labels,
                  const std::vector<Lane>& lanes, std::optional<Window> enclosing_call) {
  // Faults and copies within the host are stamped by the host.
  const auto is_skewed = [&](const TraceEvent& event) {
    const Activity activity = labels[event.label].activity;
    return lanes[event.lane].gpu && activity != Activity::kPageFault && activity != Activity::kHostCopy;
  };
  std::map<std::uint32_t, Window> spans;
  for (const TraceEvent& work : events) {
    if (!is_skewed(work)) continue;
    Window& span = spans.try_emplace(*lanes[work.lane].gpu, Window{work.start_ns, work.end_ns}).first->second;
    span = {std::min(span.start_ns, work.start_ns), std::max(span.end_ns, work.end_ns)};
  }
  std::map<std::uint32_t, ShiftCurve> curves;
  for (const auto& [gpu, span] : spans) curves.emplace(gpu, span);

  const CallIndex calls{events, labels};
  for (const TraceEvent& work : events) {
    if (!is_skewed(work)) continue;
    ShiftCurve& curve = curves.at(*lanes[work.lane].gpu);
    if (const bool is_in_stream = lanes[work.lane].id.has_value(); is_in_stream && enclosing_call) {
      curve.at_least(work.start_ns, enclosing_call->start_ns - work.start_ns);
      curve.at_most(work.end_ns, enclosing_call->end_ns - work.end_ns);
    }
    const TraceEvent* call = calls.launcher_of(work);
    if (call == nullptr) continue;
    curve.at_least(work.start_ns, call->start_ns - work.start_ns);
    // With several GPUs it is not known which one a call waits for.
    const TraceEvent* wait = curves.size() == 1 ? calls.full_wait_after(*call) : nullptr;
    if (returns_with_the_data(labels[call->label], labels[work.label])) wait = call;
    if (wait != nullptr) curve.at_most(work.end_ns, wait->end_ns - work.end_ns);
  }

  for (auto& [gpu, curve] : curves) curve.spread_bounds();
  for (TraceEvent& work : events) {
    if (!is_skewed(work)) continue;
    ShiftCurve& curve = curves.at(*lanes[work.lane].gpu);
    work.start_ns = curve.corrected(work.start_ns);
    work.end_ns = curve.corrected(work.end_ns);
  }
}

}  // namespace gtune
