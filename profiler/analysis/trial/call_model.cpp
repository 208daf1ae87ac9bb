#include "profiler/analysis/trial/call_model.hpp"

#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"

namespace gtune {
namespace {

/// If the trial's own kernel was not timed alone, it may take all the time beyond the roofline bound.
double modelled_kernel_us(const Siblings& siblings, double bound_us) {
  if (const Observed* alone = siblings.kernel_alone()) return median_of(alone->trial);
  const Observed* fastest = siblings.fastest_kernel_alone();
  return std::max(median_of(siblings.subject().trial) - bound_us,
                  fastest != nullptr ? median_of(fastest->trial) : 0);
}

/// The transfers get the time that the kernel and the final wait leave.
void add_modelled_transfers(const Trial& trial, const Peaks& peaks, TimeAttribution& attribution) {
  const CallerMemory memory = caller_memory(memory_mode(trial.config));
  const bool pageable = memory == CallerMemory::kPageable;
  CauseTime& copies =
      attribution[memory == CallerMemory::kManaged ? Cause::kPaging
                                                   : cause_of_copy(chunk_bytes_of(trial), pageable)];
  const std::int64_t chunks = (trial.workload.batch + chunk_of(trial) - 1) / chunk_of(trial);
  for (const bool up : {true, false}) {
    const std::int64_t bytes = up ? trial.work.input_bytes : trial.work.output_bytes;
    const double busy_us = time_at_peak_us(bytes, up ? peak::kUpload : peak::kDownload, peaks).value_or(0);
    copies.traffic.push_back({up, pageable, chunks, chunks, bytes, busy_us});
    copies.count += chunks;
    copies.busy_us += busy_us;
  }
  copies.exposed_us = std::max(0.0, attribution.total_us - attribution.compute_us() -
                                        measured_peak(peaks, peak::kLaunchAndWait).value_or(0));
  copies.busy_us = std::max(copies.busy_us, copies.exposed_us);
}

/// All configurations with round trips move the same bytes, so a trace of any of them tells how many.
void add_modelled_round_trips(const Trial& trial, const TrialRecords& records, TimeAttribution& attribution) {
  for (const Observed& other : records.others) {
    if (!other.trace || other.trial.workload != trial.workload || !makes_round_trips(other.trial)) continue;
    std::int64_t extra_bytes = is_on_gpu(other.trial) ? 0 : -trial.work.input_bytes - trial.work.output_bytes;
    for (const TraceEvent& event : other.trace->events)
      extra_bytes += is_transfer(other.trace->activity_of(event)) ? event.bytes : 0;
    if (extra_bytes <= 0) continue;
    attribution[Cause::kRoundTrip] = {
        .exposed_us = time_at_peak_us(extra_bytes, peak::kUpload, records.peaks).value_or(0), .count = 2};
    return;
  }
}

/// A launch after the first leaves the GPU idle only for as long as it outlasts the kernel before it. Of that
/// idle time, a larger batch removes all but one call's.
void add_modelled_launches(const LaunchCost& cost, double bound_us, TimeAttribution& attribution) {
  if (cost.total_us == 0) return;
  const auto launches = static_cast<double>(cost.launches);
  const double kernel_us = (attribution.total_us - cost.total_us) / launches;
  const double idle_us = cost.total_us - (launches - 1) * std::min(cost.each_us, kernel_us);
  attribution.launches = attribution.kernels = cost.launches;
  attribution[Cause::kLaunch].exposed_us =
      std::max(0.0, std::min(idle_us, attribution.total_us - bound_us)) * (1 - 1.0 / kCallsInARow);
}

TimeAttribution modelled_attribution(const Siblings& siblings) {
  const Trial& trial = siblings.subject().trial;
  const TrialRecords& records = siblings.records();
  const double bound_us =
      roofline_bound_of(trial, records.device, records.peaks).value_or(RooflineBound{}).time_us;
  TimeAttribution attribution{.total_us = median_of(trial)};
  attribution[Cause::kCompute].exposed_us = modelled_kernel_us(siblings, bound_us);
  attribution.is_overlap_known = siblings.kernel_alone() != nullptr &&
                                 integer_or(trial.config, "streams", 1) == 1 &&
                                 memory_mode(trial.config) != MemoryMode::kMapped;
  if (!is_on_gpu(trial)) add_modelled_transfers(trial, records.peaks, attribution);
  if (makes_round_trips(trial)) add_modelled_round_trips(trial, records, attribution);
  add_modelled_launches(launch_cost_of(trial, records.peaks), bound_us, attribution);
  return attribution;
}

/// A call on GPU memory is timed in a graph but traced outside one, so its trace does not explain its time.
const Trace& usable_trace(const Observed& subject) {
  static const Trace empty;
  return subject.trace && !is_on_gpu(subject.trial) ? *subject.trace : empty;
}

}  // namespace

LaunchCost launch_cost_of(const Trial& trial, const Peaks& peaks) {
  LaunchCost cost{.launches = launch_count(trial),
                  .in_graph = is_on_gpu(trial) || integer_or(trial.config, "graph", 0) != 0};
  cost.each_us = measured_peak(peaks, cost.in_graph ? peak::kLaunchInGraph : peak::kLaunchQueued).value_or(0);
  if (cost.launches == 0 || cost.each_us == 0) return cost;
  if (!is_on_gpu(trial)) cost.with_wait_us = measured_peak(peaks, peak::kLaunchAndWait);
  cost.total_us = std::min(median_of(trial), cost.with_wait_us.value_or(cost.each_us) +
                                                 static_cast<double>(cost.launches - 1) * cost.each_us);
  return cost;
}

std::int64_t chunk_bytes_of(const Trial& trial) {
  return std::max(trial.work.input_bytes, trial.work.output_bytes) / trial.workload.batch * chunk_of(trial);
}

CallModel::CallModel(const Siblings& siblings)
    : peaks_{siblings.records().peaks},
      modelled_{modelled_attribution(siblings)},
      linked_{usable_trace(siblings.subject())},
      traced_{time_attribution_of(linked_, {linked_.trace().window}, peaks_)} {}

Verdict CallModel::modelled(CallRule rule) const {
  if (modelled_.total_us <= 0) return {};
  Verdict verdict = rule({linked_, modelled_, peaks_, kCallsInARow});
  if (verdict) verdict->evidence.clear();
  return verdict;
}

Verdict CallModel::traced(CallRule rule) const {
  if (traced_.total_us <= 0) return {};
  Verdict verdict = rule({linked_, traced_, peaks_, kCallsInARow});
  if (!verdict || verdict->speedup() < kLeastSpeedup) return {};
  add_tracing_evidence(*verdict, traced_);
  // Tracing slows a call, so the traced times are scaled down to the timed call's.
  const double scale = modelled_.total_us / traced_.total_us;
  for (Evidence& evidence : verdict->evidence) {
    if (evidence.unit == Unit::kMicroseconds && evidence.source == EvidenceSource::kTrace)
      evidence.value *= std::min(1.0, scale);
  }
  verdict->before_us = modelled_.total_us;
  verdict->after_us *= scale;
  return verdict;
}

Verdict CallModel::judged(CallRule rule) const {
  const Verdict verdict = traced(rule);
  return verdict ? verdict : modelled(rule);
}

}  // namespace gtune
