#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/records/launch.hpp"
#include "db/records/trace.hpp"
#include "profiler/capture/tracer.hpp"

namespace gtune {

/// One CUPTI record as a plain value. The stamps are as CUPTI gave them, so they may be missing (0) or
/// skewed.
struct ActivityRecord {
  Activity activity = Activity::kKernel;
  std::string name;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t bytes = 0;
  std::optional<std::int64_t> stream;
  std::int64_t correlation = 0;      ///< Increases with each API call. GPU work has its launch's. 0 if none.
  std::optional<std::uint32_t> gpu;  ///< CUDA's device ordinal.
  std::optional<std::uint32_t> thread;  ///< Set only for overhead records.
  std::optional<LaunchShape> launch;
  std::optional<std::uint32_t> fill_value;
  std::optional<std::uintptr_t> faulting_instruction;  ///< Of a page fault on the host.
};

/// Records in no particular order.
struct ActivityRecords {
  std::vector<ActivityRecord> records;
  std::int64_t lost_records = 0;
};

constexpr bool is_paging(Activity activity) {
  return activity == Activity::kMigrationUp || activity == Activity::kMigrationDown ||
         activity == Activity::kPageFault;
}

struct CallTimes {
  Window call;
  Window recording;                     ///< From before the call until the last record was delivered.
  std::int64_t wall_clock_lead_ns = 0;  ///< CLOCK_REALTIME minus the tracer's clock.
};

/// Puts a record on the tracer's clock, since CUPTI has been seen to fall back on its default, the wall
/// clock. False if its stamps are unusable. It is inline because timeline.cpp needs libm, which the injected
/// library must not.
[[nodiscard]] inline bool settle_stamps(ActivityRecord& record, const CallTimes& times) {
  // No skew is this large: a stamp so far from the recording is on another clock, or corrupt.
  constexpr std::int64_t kImplausibleNs = 1'000'000'000;
  if (record.start_ns <= 0 || record.end_ns < record.start_ns) return false;
  for (const std::int64_t lead_ns : {std::int64_t{0}, times.wall_clock_lead_ns}) {
    if (record.start_ns - lead_ns > times.recording.start_ns - kImplausibleNs &&
        record.end_ns - lead_ns < times.recording.end_ns + kImplausibleNs) {
      record.start_ns -= lead_ns;
      record.end_ns -= lead_ns;
      return true;
    }
  }
  return false;
}

/// Moves the stamps that the GPUs gave to the events of one process, as little as possible, until no work
/// starts before the call that launched it. Nor does any end after a call that is known to have waited for
/// it, where both can hold. The shift follows a drifting clock, and keeps the order of a GPU's stamps.
/// An `enclosing_call` both launched and waited for all the work in streams.
void correct_skew(std::span<TraceEvent> events, const std::vector<EventLabel>& labels,
                  const std::vector<Lane>& lanes, std::optional<Window> enclosing_call = {});

/// Picks out the records of one call and puts them on its time axis, all between 0 and its duration.
///
/// The GPU's stamps are interpolated onto the host's clock and can be off by as much as a short call lasts.
/// So work in a stream is chosen by when it was launched, not by its stamps, and then gets `correct_skew`.
/// Records without usable stamps count as lost.
[[nodiscard]] Trace timeline_of(ActivityRecords recording, const CallTimes& times,
                                std::span<const HostSpan> host_copies);

}  // namespace gtune
