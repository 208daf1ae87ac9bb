#include "profiler/analysis/call/round_trips.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

namespace gtune {
namespace {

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

/// Whether the sampled bytes of each upload's call were those of a recent download.
using Returns = std::unordered_map<const TraceEvent*, bool>;

Returns returns_in(const LinkedTrace& trace) {
  Returns returns;
  for (const TraceEvent& event : trace.events()) {
    if (trace.activity(event) != Activity::kOverhead) continue;
    if (const std::string& name = trace.name(event);
        name == kSamplingReturnedUploads || name == kSamplingUnrelatedUploads)
      returns[trace.call_of(event)] = name == kSamplingReturnedUploads;
  }
  return returns;
}

/// Counts a script's samples from the call of a download to the call of its upload.
struct ScriptSamples {
  std::int64_t copying = 0;
  std::int64_t working = 0;

  void add(const LinkedTrace& trace, const RoundTrip& trip) {
    const std::int64_t start_ns = std::max(trace.call_of(*trip.download)->start_ns, trip.download->start_ns);
    for (const TraceEvent* sample : trace.samples_in({start_ns, trace.call_of(*trip.upload)->end_ns}))
      ++(lies_at_copy(trace, *sample, *trip.download) || lies_at_copy(trace, *sample, *trip.upload)
             ? copying
             : working);
  }
};

/// A loop that downloads a result and then uploads its next input makes no round trip, but its upload stands
/// before its download. Absent unless the two are lines of one function.
std::optional<bool> upload_stands_later(const LinkedTrace& trace, const RoundTrip& trip) {
  const TraceEvent* first = trace.call_of(*trip.download);
  const TraceEvent* second = trace.call_of(*trip.upload);
  if (first == nullptr || second == nullptr) return std::nullopt;
  const CallSite& down = trace.site_of(*first);
  const CallSite& up = trace.site_of(*second);
  if (down.source.file != up.source.file || down.function_name() != up.function_name() ||
      up.source.line == down.source.line)
    return std::nullopt;
  return up.source.line > down.source.line;
}

/// For a compiled program, which has no samples.
WorkBetween work_by_time(const LinkedTrace& trace, const RoundTrip& trip, const Windows& hashing) {
  const Window between{trace.finished_ns(*trip.download), trace.call_of(*trip.upload)->start_ns};
  return between.duration_ns() - overlap_ns(hashing, between) >
                 trip.download->duration_ns() + trip.upload->duration_ns()
             ? WorkBetween::kMoreThanCopying
             : WorkBetween::kLessThanCopying;
}

/// A framework copies through buffers of its own, so addresses tell nothing.
bool goes_back_through_script(const LinkedTrace& trace, const RoundTrip& trip, const Returns& returns) {
  const TraceEvent* first = trace.call_of(*trip.download);
  const TraceEvent* second = trace.call_of(*trip.upload);
  if (first == nullptr || second == nullptr ||
      !makes_up_most_of(std::min(trip.download->bytes, trip.upload->bytes),
                        std::max(trip.download->bytes, trip.upload->bytes)))
    return false;
  const CallSite& down = trace.site_of(*first);
  const CallSite& up = trace.site_of(*second);
  if (down.framework == Framework::kNone || up.framework == Framework::kNone) return false;
  const auto returned = returns.find(second);
  if (returned != returns.end() && returned->second) return trip.download->bytes == trip.upload->bytes;
  if (trip.spans_gpu_work) return false;
  if (const std::optional<bool> is_later = upload_stands_later(trace, trip)) return *is_later;
  ScriptSamples samples;
  samples.add(trace, trip);
  return returned == returns.end() && trip.download->bytes == trip.upload->bytes &&
         down.framework != Framework::kPyTorch && samples.working == 0;
}

/// A trip has too few samples of its own, so those between the same two lines are judged together.
void add_work_of_scripts(const LinkedTrace& trace, std::vector<RoundTrip>& trips) {
  const auto lines_of = [&](const RoundTrip& trip) {
    return std::pair{trace.site_index_of(*trace.call_of(*trip.download)),
                     trace.site_index_of(*trace.call_of(*trip.upload))};
  };
  const auto is_scripts = [&](const RoundTrip& trip) {
    const TraceEvent* call = trace.call_of(*trip.download);
    return call != nullptr && trace.site_of(*call).framework != Framework::kNone && !trip.spans_gpu_work;
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, ScriptSamples> by_lines;
  for (const RoundTrip& trip : trips) {
    if (is_scripts(trip)) by_lines[lines_of(trip)].add(trace, trip);
  }
  for (RoundTrip& trip : trips) {
    if (!is_scripts(trip)) continue;
    const ScriptSamples& samples = by_lines.at(lines_of(trip));
    if (trip.edit == HostEdit::kSeen || 10 * samples.working > samples.copying)
      trip.work_between =
          samples.working > samples.copying ? WorkBetween::kMoreThanCopying : WorkBetween::kLessThanCopying;
  }
}

std::vector<RoundTrip> pairs_in(const LinkedTrace& trace) {
  constexpr std::size_t kRemembered = 4096;
  constexpr std::size_t kRecent = 16;
  struct Download {
    const TraceEvent* event = nullptr;
    std::int64_t gpu_work_before = 0;
  };
  const Windows hashing = hashing_in(trace.trace());
  std::map<std::pair<std::uint32_t, std::uint64_t>, Download> downloads;
  std::vector<std::int64_t> gpu_work(trace.trace().processes.size());
  std::vector<std::deque<Download>> unpaired(gpu_work.size());
  const Returns returns = returns_in(trace);
  std::vector<RoundTrip> trips;
  for (const TraceEvent& event : trace.events()) {
    const Activity activity = trace.activity(event);
    std::int64_t& work = gpu_work[trace.process(event)];
    if (activity == Activity::kKernel || activity == Activity::kDeviceCopy) ++work;
    if (event.memory == 0 || event.bytes <= kPolledBytes) continue;
    const std::pair buffer{trace.process(event), event.memory};
    std::deque<Download>& recent = unpaired[buffer.first];
    if (activity == Activity::kDownload) {
      if (downloads.size() == kRemembered) downloads.clear();
      if (recent.size() == kRecent) recent.pop_back();
      recent.push_front(downloads[buffer] = {&event, work});
      continue;
    }

    // JAX stages all its copies in one buffer.
    if (const auto last = downloads.extract(buffer); last && trace.framework() != Framework::kJax) {
      RoundTrip trip{last.mapped().event, &event, HostEdit::kUnknown, work != last.mapped().gpu_work_before};
      const bool is_straight = goes_straight_back(trace, trip, hashing);
      if (!is_straight && trace.framework() == Framework::kNone && !trip.spans_gpu_work &&
          event.bytes == trip.download->bytes && event.bytes > kSmallCopyBytes &&
          upload_stands_later(trace, trip).value_or(false))
        trip.work_between = work_by_time(trace, trip, hashing);
      if (is_straight || trip.work_between != WorkBetween::kNone) {
        trips.push_back(trip);
        std::erase_if(recent, [&](const Download& download) { return download.event == trip.download; });
        continue;
      }
    }
    const auto trip_from = [&](const Download& download) {
      return RoundTrip{download.event, &event, HostEdit::kUnknown, download.gpu_work_before != work};
    };
    const auto source = std::ranges::find_if(recent, [&](const Download& download) {
      return goes_back_through_script(trace, trip_from(download), returns);
    });
    if (source == recent.end()) continue;
    trips.push_back(trip_from(*source));
    if (const auto returned = returns.find(trace.call_of(event));
        returned != returns.end() && !returned->second)
      trips.back().edit = HostEdit::kSeen;
    recent.erase(source);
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

std::vector<RoundTrip> round_trips_of(const LinkedTrace& trace) {
  std::vector<RoundTrip> trips = pairs_in(trace);
  if (trips.empty()) return trips;
  const Checks checks{trace};
  for (RoundTrip& trip : trips) {
    if (trip.edit != HostEdit::kSeen) trip.edit = checks.edit_of(*trip.upload);
    if (trip.edit != HostEdit::kSeen && was_queued_untouched(trace, trip)) trip.edit = HostEdit::kNone;
  }
  add_work_of_scripts(trace, trips);
  return trips;
}

/// JAX copies on other threads, whose view of the script's operator may be out of date.
bool lies_at_copy(const LinkedTrace& trace, const TraceEvent& sample, const TraceEvent& copy) {
  const TraceEvent* call = trace.call_of(copy);
  if (call == nullptr) return false;
  const CallSite& site = trace.site_of(*call);
  const CallSite& sampled = trace.site_of(sample);
  return sampled.source == site.source &&
         (site.framework != Framework::kCupy || sampled.framework_operator == site.framework_operator);
}

Windows hashing_in(const Trace& trace) { return windows_of(trace, is_hashing); }

}  // namespace gtune
