// Finds downloads whose data goes back to the GPU.
#pragma once

#include <vector>

#include "profiler/analysis/call/linked_trace.hpp"

namespace gtune {

/// Whether the upload carries the bytes that were downloaded.
enum class HostEdit : std::uint8_t {
  kNone,      ///< The tracer compared them, or the upload was queued before the download ended.
  kNoneSeen,  ///< It compared only other round trips of this buffer, and found no edit.
  kUnknown,
  kSeen,  ///< The host edits this buffer, in this round trip or in another.
};

/// What the host does between a download and its upload, apart from the copying.
enum class WorkBetween : std::uint8_t { kNone, kLessThanCopying, kMoreThanCopying };

/// A download that goes back up, from the same buffer or through a framework's own.
struct RoundTrip {
  const TraceEvent* download = nullptr;
  const TraceEvent* upload = nullptr;
  HostEdit edit = HostEdit::kUnknown;
  bool spans_gpu_work = false;  ///< Work in between may overwrite the GPU's copy, which the upload restores.
  WorkBetween work_between = WorkBetween::kNone;

  /// Work between the copies can move to the GPU. A mere edit is left to `transfer-bound`, except in a
  /// script.
  [[nodiscard]] bool is_needless() const {
    return edit != HostEdit::kSeen || work_between != WorkBetween::kNone;
  }
};

[[nodiscard]] std::vector<RoundTrip> round_trips_of(const LinkedTrace& trace);

/// Whether a sample of a script lies at the call that asked for a copy.
[[nodiscard]] bool lies_at_copy(const LinkedTrace& trace, const TraceEvent& sample, const TraceEvent& copy);

/// When the tracer held a thread up to check round trips.
[[nodiscard]] Windows hashing_in(const Trace& trace);

}  // namespace gtune
