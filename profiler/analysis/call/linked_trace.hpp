#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

enum class CallKind : std::uint8_t { kLaunch, kCopy, kWait, kAllocation, kOther };

/// By the name of a runtime or driver call.
[[nodiscard]] CallKind call_kind(std::string_view name);

/// A kernel, a copy or a fill: what a call puts in a stream.
constexpr bool is_stream_work(Activity activity) {
  return activity == Activity::kKernel || activity == Activity::kDeviceCopy ||
         activity == Activity::kUpload || activity == Activity::kDownload;
}

constexpr bool is_transfer(Activity activity) {
  return activity == Activity::kUpload || activity == Activity::kDownload;
}

inline bool is_pageable(const EventLabel& copy) { return copy.name.find("pageable") != std::string::npos; }

/// A trace with links from GPU work to the call that requested it, and from each call to the previous call.
/// The trace's events must not change while this exists.
class LinkedTrace {
 public:
  explicit LinkedTrace(const Trace& trace);

  [[nodiscard]] const Trace& trace() const { return trace_; }
  [[nodiscard]] const std::vector<TraceEvent>& events() const { return trace_.events; }
  [[nodiscard]] std::size_t index_of(const TraceEvent& event) const {
    return static_cast<std::size_t>(&event - trace_.events.data());
  }
  [[nodiscard]] Activity activity(const TraceEvent& event) const { return trace_.label_of(event).activity; }
  [[nodiscard]] const std::string& name(const TraceEvent& event) const { return trace_.label_of(event).name; }
  [[nodiscard]] std::uint32_t process(const TraceEvent& event) const {
    return trace_.lanes[event.lane].process;
  }
  [[nodiscard]] CallKind kind(const TraceEvent& call) const { return kinds_[call.label]; }

  /// Null if that call was not recorded.
  [[nodiscard]] const TraceEvent* call_of(const TraceEvent& work) const { return linked(work); }
  /// On the same thread; null for its first.
  [[nodiscard]] const TraceEvent* call_before(const TraceEvent& call) const { return linked(call); }

  /// When the host finished with the work. A pageable download continues on the host after the GPU has
  /// finished.
  [[nodiscard]] std::int64_t finished_ns(const TraceEvent& work) const;

 private:
  [[nodiscard]] const TraceEvent* linked(const TraceEvent& event) const {
    const std::uint32_t link = links_[index_of(event)];
    return link == 0 ? nullptr : &trace_.events[link - 1];
  }

  const Trace& trace_;
  std::vector<CallKind> kinds_;       ///< By label.
  std::vector<std::uint32_t> links_;  ///< By event: an index plus one, or 0.
};

}  // namespace gtune
