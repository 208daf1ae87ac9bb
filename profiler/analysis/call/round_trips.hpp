// Downloads that go straight back up from the same buffer, and what is known of the host's edits in between.
#pragma once

#include <vector>

#include "profiler/analysis/call/linked_trace.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {

/// Whether the upload carries the bytes that were downloaded.
enum class HostEdit : std::uint8_t {
  kNone,      ///< The tracer compared them, or the upload was queued before the download ended.
  kNoneSeen,  ///< It compared only other round trips of this buffer, and found no edit.
  kUnknown,
  kSeen,  ///< The host edits this buffer, in this round trip or in another.
};

struct RoundTrip {
  const TraceEvent* download = nullptr;
  const TraceEvent* upload = nullptr;
  HostEdit edit = HostEdit::kUnknown;
  bool spans_gpu_work = false;  ///< Work in between may overwrite the GPU's copy, which the upload restores.
};

[[nodiscard]] std::vector<RoundTrip> round_trips_of(const LinkedTrace& trace);

/// When the tracer held a thread up to check round trips.
[[nodiscard]] Windows hashing_in(const Trace& trace);

}  // namespace gtune
