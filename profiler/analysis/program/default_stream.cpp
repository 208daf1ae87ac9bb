// Work in the legacy default stream waits for all other blocking streams, and they wait for it.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/text.hpp"
#include "common/units.hpp"
#include "db/records/metrics.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"
#include "profiler/analysis/program/heavy_kernels.hpp"
#include "profiler/analysis/program/program_rules.hpp"

namespace gtune {
namespace {

/// The part of the GPU that each label's work needs. Counters show when a small grid only waits, so that
/// several can share a multiprocessor.
std::vector<double> needed_parts(const CallFacts& facts, const CounterReport* counters) {
  const Trace& trace = facts.trace.trace();
  const DeviceInfo& gpu = trace.gpus.at(0).device;
  std::vector<double> parts;
  for (const EventLabel& label : trace.labels) {
    double& part = parts.emplace_back(occupied_part(label, gpu));
    const KernelCounters* counted = counters_for(label, counters);
    if (counted == nullptr || !label.launch || !has_counters_for(FindingId::kLatencyBound, counted->values))
      continue;
    const std::optional<Occupancy> occupancy = occupancy_of(*label.launch, gpu);
    if (!occupancy) continue;
    const KernelFacts kernel{.time_us = counted->values.at(metric::kNanoseconds) / 1e3,
                             .counters = counted->values};
    const double slots = static_cast<double>(label.launch->blocks()) / (occupancy->blocks * gpu.processors);
    part = std::min(
        part, std::max(slots, KernelCase{kernel, gpu, facts.peaks}.utilization.busiest().share / kFullShare));
  }
  return parts;
}

/// Work that may all overlap, apart from the order within each stream.
class Batch {
 public:
  Batch(const CallFacts& facts, const std::vector<double>& parts)
      : trace_{facts.trace}, peaks_{facts.peaks}, parts_{parts} {}

  void add(const TraceEvent& work) {
    const double time_us = in_us(work.duration_ns());
    const Activity activity = trace_.activity(work);
    const Activity engine = is_transfer(activity) ? activity : Activity::kKernel;
    streams_us_[work.lane] += time_us;
    Engine& own = engines_[engine];
    own.busy_us += time_us * parts_[work.label];
    own.longest_us = std::max(own.longest_us, time_us);
    transferred_bytes_ += is_transfer(activity) ? work.bytes : 0;
  }

  /// Ends the batch, and returns its least time. The busiest engine waits for the others to fill and to
  /// drain.
  double close() {
    double least_us =
        time_at_peak_us(std::exchange(transferred_bytes_, 0), peak::kBothWays, peaks_).value_or(0);
    double stages_us = 0;
    double longest_stage_us = 0;
    for (const auto& [activity, engine] : std::exchange(engines_, {})) {
      least_us = std::max(least_us, engine.busy_us);
      stages_us += engine.longest_us;
      longest_stage_us = std::max(longest_stage_us, engine.longest_us);
    }
    least_us += stages_us - longest_stage_us;
    for (const auto& [lane, time_us] : std::exchange(streams_us_, {})) least_us = std::max(least_us, time_us);
    return least_us;
  }

 private:
  struct Engine {
    double busy_us = 0;
    double longest_us = 0;
  };

  const LinkedTrace& trace_;
  const Peaks& peaks_;
  const std::vector<double>& parts_;
  std::map<std::uint32_t, double> streams_us_;
  std::map<Activity, Engine> engines_;
  std::int64_t transferred_bytes_ = 0;
};

/// Streams that do not block overlap the default stream, or else wait for it through events, on purpose.
bool default_stream_holds_others_up(const LinkedTrace& trace, const Windows& steady) {
  constexpr std::int64_t kClockErrorNs = 2'000;
  std::int64_t default_end_ns = 0;
  std::int64_t others_end_ns = 0;
  for (const TraceEvent& event : trace.events()) {
    if (!starts_within(steady, event)) continue;
    if (trace.activity(event) == Activity::kApiCall &&
        contains_any(trace.name(event), {"StreamWaitEvent", "GraphLaunch"}))
      return false;
    if (!is_stream_work(trace.activity(event))) continue;
    const bool is_default = trace.trace().lanes[event.lane].is_default_stream;
    if (event.start_ns + kClockErrorNs < (is_default ? others_end_ns : default_end_ns)) return false;
    std::int64_t& end_ns = is_default ? default_end_ns : others_end_ns;
    end_ns = std::max(end_ns, event.end_ns);
  }
  return default_end_ns > 0 && others_end_ns > 0;
}

}  // namespace

Verdict judge_default_stream(const CallFacts& facts, const Windows& steady, const CounterReport* counters) {
  const LinkedTrace& trace = facts.trace;
  if (trace.trace().processes.size() != 1 || !default_stream_holds_others_up(trace, steady)) return {};
  std::vector<const TraceEvent*> order;
  for (const TraceEvent& event : trace.events()) {
    const bool is_wait = trace.kind(event) == CallKind::kWait;
    if (starts_within(steady, event) && (is_wait || is_stream_work(trace.activity(event))))
      order.push_back(&event);
  }
  std::ranges::stable_sort(order, {}, &TraceEvent::correlation);

  // The same work is laid out twice between the host's waits: with the default stream as a barrier, and
  // without.
  const std::vector<double> parts = needed_parts(facts, counters);
  Batch held{facts, parts};
  Batch free{facts, parts};
  double held_us = 0;
  double free_us = 0;
  std::int64_t barriers = 0;
  Location where;
  for (const TraceEvent* event : order) {
    if (trace.activity(*event) == Activity::kApiCall) {
      held_us += held.close();
      free_us += free.close();
      continue;
    }
    free.add(*event);
    if (!trace.trace().lanes[event->lane].is_default_stream) {
      held.add(*event);
      continue;
    }
    const double awaited_us = held.close();
    held_us += awaited_us + in_us(event->duration_ns());
    ++barriers;
    if (const TraceEvent* call = trace.call_of(*event))
      where.note(trace, {event, call, call->start_ns}, std::llround(awaited_us * 1e3));
  }
  held_us += held.close();
  free_us += free.close();
  if (held_us < kLeastSpeedup * free_us) return {};

  // The gaps between the pieces of work shrink with the rest, once the pieces overlap.
  const TimeAttribution& attribution = facts.attribution;
  const double queued_us = attribution.total_us - attribution[Cause::kHost].exposed_us -
                           attribution[Cause::kAllocation].exposed_us -
                           attribution[Cause::kLaunch].exposed_us - attribution[Cause::kSync].exposed_us;
  Finding finding = facts.finding(FindingId::kSerializedStreams, Cause::kCompute,
                                  facts.at_hosts_pace(queued_us * (1 - free_us / held_us)));
  finding.place = where.place(trace, true);
  finding.claim =
      "The program's streams could overlap, but work in the default stream comes between them. That work "
      "waits for all other "
      "streams, and they wait for it.";
  finding.evidence = {{"launches and copies in the default stream", static_cast<double>(barriers)},
                      {"all work, held up by those", held_us, Unit::kMicroseconds},
                      {"overlapped", free_us, Unit::kMicroseconds}};
  finding.advice =
      "Put this work in the stream whose data it belongs to, with the launch's fourth argument or the call's "
      "Async form. "
      "Where another stream needs its result, make that stream wait with cudaStreamWaitEvent.";
  return finding;
}

}  // namespace gtune
