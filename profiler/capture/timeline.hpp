#pragma once

#include <cstdint>
#include <span>

#include "db/records/trace.hpp"
#include "profiler/capture/activity_record.hpp"
#include "profiler/capture/tracer.hpp"

namespace gtune {

struct CallTimes {
  Window call;
  Window recording;                     ///< From before the call until the last record was delivered.
  std::int64_t wall_clock_lead_ns = 0;  ///< CLOCK_REALTIME minus the tracer's clock.
};

/// Puts a record on the tracer's clock, since CUPTI has been seen to fall back on its default, the wall
/// clock. False if its stamps are unusable.
[[nodiscard]] bool settle_stamps(ActivityRecord& record, const CallTimes& times);

/// Picks out the records of one call and puts them on its time axis, all between 0 and its duration.
///
/// The GPU's stamps are interpolated onto the host's clock and can be off by as much as a short call lasts.
/// So work in a stream is chosen by when it was launched, not by its stamps, and is then moved, all together
/// and as little as possible, until none starts before its launch or ends after the call.
/// Records without usable stamps count as lost.
[[nodiscard]] Trace timeline_of(Recording recording, const CallTimes& times,
                                std::span<const HostSpan> host_copies);

}  // namespace gtune
