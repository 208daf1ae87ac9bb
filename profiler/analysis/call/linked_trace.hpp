#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "db/records/trace.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {

enum class CallKind : std::uint8_t { kLaunch, kCopy, kWait, kAllocation, kOther };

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

  /// Outside Python only some calls have a site. Any other gets that of the last call like it that has, so
  /// that each site counts as often as it ran.
  [[nodiscard]] const CallSite& site_of(const TraceEvent& call) const {
    return trace_.sites[site_index_of(call)];
  }
  [[nodiscard]] std::uint32_t site_index_of(const TraceEvent& call) const {
    return sites_.empty() ? 0 : sites_[index_of(call)];
  }

  /// The one that most sites belong to. A script's own code belongs to none.
  [[nodiscard]] Framework framework() const { return framework_; }

  /// The samples of a Python script's position within an interval.
  [[nodiscard]] std::span<const TraceEvent* const> samples_in(Window interval) const;

  /// When the host finished with the work. A pageable download continues on the host after the GPU has
  /// finished.
  [[nodiscard]] std::int64_t finished_ns(const TraceEvent& work) const;

 private:
  void spread_sites();

  [[nodiscard]] const TraceEvent* linked(const TraceEvent& event) const {
    const std::uint32_t link = links_[index_of(event)];
    return link == 0 ? nullptr : &trace_.events[link - 1];
  }

  const Trace& trace_;
  Framework framework_;
  std::vector<CallKind> kinds_;       ///< By label.
  std::vector<std::uint32_t> links_;  ///< By event: an index plus one, or 0.
  std::vector<std::uint32_t> sites_;  ///< By event.
  std::vector<const TraceEvent*> samples_;
};

}  // namespace gtune
