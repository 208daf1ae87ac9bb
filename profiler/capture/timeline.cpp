#include "profiler/capture/timeline.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>
#include <vector>

#include "profiler/capture/demangle.hpp"

namespace gtune {
namespace {

using Records = std::vector<ActivityRecord>;

constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

bool is_in_stream(const ActivityRecord& record) { return record.stream.has_value(); }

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
    return is_in_stream(record) && record.correlation != 0 &&
           (record.correlation <= last_before || record.correlation >= first_after);
  });
}

/// What to add to the GPU's stamps. If no shift satisfies both ends, the error is shared between them.
std::int64_t skew_correction_ns(Window call, const Records& records) {
  std::unordered_map<std::int64_t, std::int64_t> launched_ns;
  for (const ActivityRecord& record : records) {
    if (record.activity == Activity::kApiCall) launched_ns[record.correlation] = record.start_ns;
  }
  std::int64_t least_ns = -kNever;
  std::int64_t most_ns = kNever;
  for (const ActivityRecord& record : records) {
    if (!is_in_stream(record) || record.activity == Activity::kHostCopy) continue;
    const auto launch = launched_ns.find(record.correlation);
    const std::int64_t earliest_ns = launch == launched_ns.end() ? call.start_ns : launch->second;
    least_ns = std::max(least_ns, earliest_ns - record.start_ns);
    most_ns = std::min(most_ns, call.end_ns - record.end_ns);
  }
  return least_ns <= most_ns ? std::clamp<std::int64_t>(0, least_ns, most_ns) : (least_ns + most_ns) / 2;
}

bool is_stamped_by_gpu(const ActivityRecord& record) {
  return record.activity == Activity::kMigrationUp || record.activity == Activity::kMigrationDown ||
         (is_in_stream(record) && record.activity != Activity::kHostCopy);
}

double microseconds_into(Window call, std::int64_t time_ns) {
  return in_us(std::clamp(time_ns, call.start_ns, call.end_ns) - call.start_ns);
}

}  // namespace

Trace timeline_of(Recording recording, const CallTimes& times, std::span<const HostSpan> host_copies) {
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
  const std::int64_t correction_ns = skew_correction_ns(call, records);
  for (const HostSpan& copy : host_copies) {
    records.push_back({Activity::kHostCopy, copy.name, copy.start_ns, copy.end_ns, copy.bytes});
  }

  std::vector<CallEvent> events;
  for (ActivityRecord& record : records) {
    const std::int64_t shift_ns = is_stamped_by_gpu(record) ? correction_ns : 0;
    const std::int64_t start_ns = record.start_ns + shift_ns;
    const std::int64_t end_ns = record.end_ns + shift_ns;
    if (!is_in_stream(record) && (end_ns <= call.start_ns || start_ns >= call.end_ns)) continue;
    events.push_back(
        {.activity = record.activity,
         .name = record.activity == Activity::kKernel ? demangled(record.name) : std::move(record.name),
         .start_us = microseconds_into(call, start_ns),
         .end_us = microseconds_into(call, end_ns),
         .bytes = record.bytes,
         .stream = record.stream,
         .correlation = record.correlation});
  }
  return trace_of_call(microseconds_into(call, call.end_ns), events, recording.lost_records);
}

}  // namespace gtune
