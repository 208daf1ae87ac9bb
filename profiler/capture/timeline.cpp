#include "profiler/capture/timeline.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "profiler/capture/demangle.hpp"

namespace gtune {
namespace {

using Records = std::vector<ActivityRecord>;

constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

/// Goes by the order of correlation ids, so it also serves launches that have no record of their own, such as
/// a library's calls to the driver.
void drop_work_launched_outside(Window call, Records& records) {
  std::int64_t last_before = 0;
  std::int64_t first_after = kNever;
  for (const ActivityRecord& record : records) {
    if (record.activity != Activity::kApiCall || record.correlation == 0) continue;
    if (record.end_ns <= call.start_ns) last_before = std::max(last_before, record.correlation);
    if (record.start_ns >= call.end_ns) first_after = std::min(first_after, record.correlation);
  }
  std::erase_if(records, [&](const ActivityRecord& record) {
    return record.stream && record.correlation != 0 &&
           (record.correlation <= last_before || record.correlation >= first_after);
  });
}

/// Work in a stream is kept wherever it lies, because it was launched within the call.
std::vector<CallEvent> clipped(std::vector<CallEvent> events, double duration_us) {
  std::erase_if(events, [&](const CallEvent& event) {
    return !event.stream && (event.end_us <= 0 || event.start_us >= duration_us);
  });
  for (CallEvent& event : events) {
    event.start_us = std::clamp(event.start_us, 0.0, duration_us);
    event.end_us = std::clamp(event.end_us, 0.0, duration_us);
  }
  // A launch stays ahead of work that has been moved to the launch's own start.
  std::ranges::stable_partition(events, [](const CallEvent& event) { return !event.stream; });
  return events;
}

}  // namespace

Trace timeline_of(ActivityRecords recording, const CallTimes& times, std::span<const HostSpan> host_copies) {
  const Window call{times.call.start_ns, std::max(times.call.start_ns, times.call.end_ns)};

  Records records;
  for (ActivityRecord& record : recording.records) {
    if (settle_stamps(record, times)) {
      records.push_back(std::move(record));
    } else if (record.activity != Activity::kOverhead) {  // A flush can deliver its own unfinished record.
      ++recording.lost_records;
    }
  }
  drop_work_launched_outside(call, records);
  for (const HostSpan& copy : host_copies) {
    records.push_back({Activity::kHostCopy, copy.name, copy.start_ns, copy.end_ns, copy.bytes});
  }

  std::vector<CallEvent> events;
  for (ActivityRecord& record : records) {
    events.push_back(
        {.activity = record.activity,
         .name = record.activity == Activity::kKernel ? demangled(record.name) : std::move(record.name),
         .start_us = in_us(record.start_ns - call.start_ns),
         .end_us = in_us(record.end_ns - call.start_ns),
         .bytes = record.bytes,
         .stream = record.stream,
         .correlation = record.correlation});
  }
  Trace whole = trace_of_call(in_us(call.duration_ns()), events);
  correct_skew(whole.events, whole.labels, whole.lanes, whole.window);
  return trace_of_call(whole.duration_us(), clipped(call_events_of(whole), whole.duration_us()),
                       recording.lost_records);
}

}  // namespace gtune
