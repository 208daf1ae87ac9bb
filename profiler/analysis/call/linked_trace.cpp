#include "profiler/analysis/call/linked_trace.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

namespace gtune {
namespace {

Framework framework_of(const Trace& trace) {
  std::map<Framework, int> sites{{Framework::kNone, 0}};
  for (const CallSite& site : trace.sites)
    sites[site.framework] += site.framework != Framework::kNone ? 1 : 0;
  return std::ranges::max_element(sites, {}, [](const auto& entry) { return entry.second; })->first;
}

/// By the name of a runtime or driver call.
CallKind call_kind(std::string_view name) {
  const auto has = [&](auto... parts) { return ((name.find(parts) != std::string_view::npos) || ...); };
  if (has("Graph") && !has("Launch")) return CallKind::kOther;
  if (has("Launch", "Memset")) return CallKind::kLaunch;
  if (has("Memcpy", "Prefetch")) return CallKind::kCopy;
  if (has("Synchronize", "StreamQuery", "EventQuery")) return CallKind::kWait;
  if (has("alloc", "Alloc", "Free", "HostRegister", "HostUnregister", "Create", "Destroy", "MemMap",
          "MemUnmap", "MemRelease", "MemSetAccess", "MemAddress", "DeviceReset", "CtxReset", "CtxRetain",
          "CtxRelease")) {
    return CallKind::kAllocation;
  }
  return CallKind::kOther;
}

bool is_hashing(const EventLabel& label) {
  return label.activity == Activity::kOverhead &&
         (label.name == kHashingDownloads || label.name == kHashingUnchangedUploads ||
          label.name == kHashingEditedUploads);
}

bool runs_host_code(std::string_view call) {
  return call.find("HostFunc") != std::string_view::npos ||
         call.find("AddCallback") != std::string_view::npos;
}

/// Whether the host spent too little time in its own code, between the two copies, to have refilled the
/// buffer.
bool goes_straight_back(const LinkedTrace& trace, const RoundTrip& trip, const Windows& hashing) {
  constexpr std::int64_t kInterpreterNs = 60'000;
  constexpr std::int64_t kFastestBytesPerNs = 40;
  constexpr int kMostCallsBetween = 64;
  const TraceEvent& download = *trip.download;
  const TraceEvent& upload = *trip.upload;
  if (!makes_up_most_of(upload.bytes, download.bytes) || upload.start_ns < download.end_ns) return false;
  std::int64_t own_ns = 0;
  const TraceEvent* call = trace.call_of(upload);
  for (int i = 0; call != nullptr && i < kMostCallsBetween; ++i) {
    if (call->start_ns <= download.end_ns)
      return own_ns < std::max(kInterpreterNs, upload.bytes / kFastestBytesPerNs);
    const TraceEvent* before = trace.call_before(*call);
    const Window own_code{std::max(download.end_ns, before == nullptr ? 0 : before->end_ns), call->start_ns};
    own_ns += own_code.duration_ns() - overlap_ns(hashing, own_code);
    call = before;
  }
  return false;
}

/// The host's thread cannot touch the buffer between two queued copies, but a host function in the stream
/// can, and so can one in a graph.
bool was_queued_untouched(const LinkedTrace& trace, const RoundTrip& trip) {
  const TraceEvent* first = trace.call_of(*trip.download);
  const TraceEvent* call = trace.call_of(*trip.upload);
  if (first == nullptr || first->lane != call->lane || call->start_ns >= trip.download->end_ns) return false;
  for (; call != nullptr && call != first; call = trace.call_before(*call)) {
    const std::string& name = trace.name(*call);
    if (runs_host_code(name) || name.ends_with("GraphLaunch") || call < first) return false;
  }
  // A blocking call has returned after its copy, whatever the two clocks say.
  return call == first && trace.name(*first).ends_with("Async") &&
         !is_pageable(trace.trace().label_of(*trip.download));
}

/// A framework uploads through a pinned buffer of its own, so the addresses differ. The script must then have
/// spent its time between the two copies in nothing but their own operators.
bool goes_back_through_framework(const LinkedTrace& trace, const TraceEvent& download,
                                 const TraceEvent& upload) {
  const TraceEvent* first = trace.call_of(download);
  const TraceEvent* second = trace.call_of(upload);
  if (first == nullptr || second == nullptr || download.bytes != upload.bytes) return false;
  const CallSite& down = trace.site_of(*first);
  const CallSite& up = trace.site_of(*second);
  if (down.framework != Framework::kCupy || up.framework != Framework::kCupy) return false;
  const auto samples = trace.samples_in({download.end_ns, second->start_ns});
  const auto in_copies = std::ranges::count_if(samples, [&](const TraceEvent* sample) {
    const CallSite& site = trace.site_of(*sample);
    return site == down || site == up;
  });
  return in_copies == std::ssize(samples);
}

std::vector<RoundTrip> pairs_in(const LinkedTrace& trace) {
  constexpr std::size_t kRemembered = 4096;
  struct Download {
    const TraceEvent* event = nullptr;
    std::int64_t gpu_work_before = 0;
  };
  const Windows hashing = hashing_in(trace.trace());
  std::map<std::pair<std::uint32_t, std::uint64_t>, Download> downloads;
  std::vector<std::int64_t> gpu_work(trace.trace().processes.size());
  std::vector<Download> latest(gpu_work.size());
  std::vector<RoundTrip> trips;
  for (const TraceEvent& event : trace.events()) {
    const Activity activity = trace.activity(event);
    std::int64_t& work = gpu_work[trace.process(event)];
    if (activity == Activity::kKernel || activity == Activity::kDeviceCopy) ++work;
    if (event.memory == 0 || event.bytes <= kPolledBytes) continue;
    const std::pair buffer{trace.process(event), event.memory};
    if (activity == Activity::kDownload) {
      if (downloads.size() == kRemembered) downloads.clear();
      latest[buffer.first] = downloads[buffer] = {&event, work};
    } else if (const auto last = downloads.extract(buffer)) {
      const RoundTrip trip{last.mapped().event, &event, HostEdit::kUnknown,
                           work != last.mapped().gpu_work_before};
      if (goes_straight_back(trace, trip, hashing)) trips.push_back(trip);
    } else if (const Download before = std::exchange(latest[buffer.first], {});
               before.event != nullptr && before.gpu_work_before == work &&
               goes_back_through_framework(trace, *before.event, event)) {
      trips.push_back({before.event, &event});
    }
  }
  return trips;
}

/// What the tracer's checks found, for each upload's call and for the buffers of all uploads.
class Checks {
 public:
  explicit Checks(const LinkedTrace& trace) : trace_{trace} {
    for (const TraceEvent& event : trace.events()) {
      if (event.correlation == 0 || !is_hashing(trace.trace().label_of(event))) continue;
      if (const TraceEvent* call = trace.call_of(event))
        edited_by_call_[call] = trace.name(event) == kHashingEditedUploads;
    }
    for (const TraceEvent& upload : trace.events()) {
      const std::optional<bool> edited =
          trace.activity(upload) == Activity::kUpload ? verdict_on(upload) : std::nullopt;
      if (!edited) continue;
      for (Tally* tally : {&by_buffer_[buffer_of(upload)], &by_size_[upload.bytes]})
        ++(*edited ? tally->edited : tally->unchanged);
    }
  }

  /// Frameworks take a new buffer for each download, so a buffer that was seldom checked is judged with all
  /// the others of its size.
  [[nodiscard]] HostEdit edit_of(const TraceEvent& upload) const {
    constexpr int kEnoughChecks = 4;
    const Tally own = tally_in(by_buffer_, buffer_of(upload));
    const Tally judged =
        own.edited == 0 && own.unchanged < kEnoughChecks ? tally_in(by_size_, upload.bytes) : own;
    if (judged.edited > 0) return HostEdit::kSeen;
    if (verdict_on(upload)) return HostEdit::kNone;
    return judged.unchanged > 0 ? HostEdit::kNoneSeen : HostEdit::kUnknown;
  }

 private:
  struct Tally {
    int unchanged = 0;
    int edited = 0;
  };
  using Buffer = std::pair<std::uint32_t, std::uint64_t>;

  static Tally tally_in(const auto& tallies, const auto& key) {
    const auto tally = tallies.find(key);
    return tally == tallies.end() ? Tally{} : tally->second;
  }

  [[nodiscard]] Buffer buffer_of(const TraceEvent& upload) const {
    return {trace_.process(upload), upload.memory};
  }

  [[nodiscard]] std::optional<bool> verdict_on(const TraceEvent& upload) const {
    const auto verdict = edited_by_call_.find(trace_.call_of(upload));
    return verdict == edited_by_call_.end() ? std::nullopt : std::optional{verdict->second};
  }

  const LinkedTrace& trace_;
  std::unordered_map<const TraceEvent*, bool> edited_by_call_;
  std::map<Buffer, Tally> by_buffer_;
  std::map<std::int64_t, Tally> by_size_;
};

}  // namespace

LinkedTrace::LinkedTrace(const Trace& trace)
    : trace_{trace}, framework_{framework_of(trace)}, links_(trace.events.size()) {
  for (const EventLabel& label : trace.labels)
    kinds_.push_back(label.activity == Activity::kApiCall ? call_kind(label.name) : CallKind::kOther);

  struct Call {
    std::uint32_t process;
    std::uint32_t correlation;
    std::uint32_t link;
  };
  std::vector<Call> calls;
  std::vector<std::uint32_t> last_on_thread(trace.lanes.size());
  for (const TraceEvent& event : trace.events) {
    if (activity(event) != Activity::kApiCall) continue;
    const auto link = static_cast<std::uint32_t>(index_of(event) + 1);
    links_[index_of(event)] = std::exchange(last_on_thread[event.lane], link);
    if (event.correlation != 0) calls.push_back({process(event), event.correlation, link});
  }
  const auto id_of = [](const Call& call) { return std::uint64_t{call.process} << 32U | call.correlation; };
  std::ranges::sort(calls, {}, id_of);
  for (const TraceEvent& event : trace.events) {
    if (activity(event) == Activity::kApiCall || event.correlation == 0) continue;
    const std::uint64_t id = id_of({process(event), event.correlation, 0});
    const auto call = std::ranges::lower_bound(calls, id, {}, id_of);
    if (call != calls.end() && id_of(*call) == id) links_[index_of(event)] = call->link;
  }
  calls = {};
  if (trace.sites.size() > 1) spread_sites();
}

/// Calls are alike if they are of one function on one thread, and ask for the same kernel or size of copy.
void LinkedTrace::spread_sites() {
  std::map<std::string_view, std::uint32_t> names;
  std::vector<std::uint32_t> name_of_label;
  for (const EventLabel& label : trace_.labels)
    name_of_label.push_back(names.try_emplace(label.name, names.size()).first->second);
  sites_.resize(events().size());
  for (const TraceEvent& event : events()) {
    const TraceEvent* call = is_stream_work(activity(event)) ? call_of(event) : nullptr;
    if (call != nullptr)
      sites_[index_of(*call)] = 1 + name_of_label[event.label] + static_cast<std::uint32_t>(event.bytes * 31);
    if (event.site != 0 && activity(event) == Activity::kOverhead && name(event) == kPythonSample)
      samples_.push_back(&event);
  }
  const auto kind_of = [&](const TraceEvent& call) {
    return std::array{call.label, call.lane, sites_[index_of(call)]};
  };
  std::map<std::array<std::uint32_t, 3>, std::uint32_t> last_sites;
  for (const TraceEvent& event : events()) {
    if (event.site != 0 && activity(event) == Activity::kApiCall)
      last_sites.try_emplace(kind_of(event), event.site);
  }
  for (const TraceEvent& event : events()) {
    const auto last =
        activity(event) == Activity::kApiCall ? last_sites.find(kind_of(event)) : last_sites.end();
    if (last != last_sites.end() && event.site != 0) last->second = event.site;
    sites_[index_of(event)] = last != last_sites.end() ? last->second : event.site;
  }
}

std::span<const TraceEvent* const> LinkedTrace::samples_in(Window interval) const {
  const auto first = std::ranges::lower_bound(samples_, interval.start_ns, {}, &TraceEvent::start_ns);
  return {first, std::ranges::lower_bound(first, samples_.end(), interval.end_ns, {}, &TraceEvent::start_ns)};
}

std::int64_t LinkedTrace::finished_ns(const TraceEvent& work) const {
  const TraceEvent* call = call_of(work);
  return call != nullptr && kind(*call) == CallKind::kCopy ? std::max(work.end_ns, call->end_ns)
                                                           : work.end_ns;
}

std::vector<RoundTrip> round_trips_of(const LinkedTrace& trace) {
  std::vector<RoundTrip> trips = pairs_in(trace);
  if (trips.empty()) return trips;
  const Checks checks{trace};
  for (RoundTrip& trip : trips) {
    trip.edit = checks.edit_of(*trip.upload);
    if (trip.edit != HostEdit::kSeen && was_queued_untouched(trace, trip)) trip.edit = HostEdit::kNone;
  }
  return trips;
}

Windows hashing_in(const Trace& trace) { return windows_of(trace, is_hashing); }

}  // namespace gtune
