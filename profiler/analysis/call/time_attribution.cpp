#include "profiler/analysis/call/time_attribution.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include "profiler/analysis/call/launch_pace.hpp"
#include "profiler/analysis/call/tracing_cost.hpp"
#include "profiler/analysis/roofline.hpp"

namespace gtune {
namespace {

/// An interpreter takes up to this long between two launches. A longer gap counts as the host's own work.
constexpr std::int64_t kHostWorkNs = 50'000;
/// JAX takes up to this long to dispatch an operator that is not part of a compiled function.
constexpr std::int64_t kHostWorkInJaxNs = 200'000;
/// The driver records only parts of a storm of faults, so shorter pauses within one belong to it.
constexpr std::int64_t kPagingPauseNs = 1'000'000;
/// A thread that faults sleeps, and on a busy host it waits for a time slice before it goes on.
constexpr std::int64_t kHostPagingPauseNs = 8'000'000;

constexpr std::array kComputeCauses{Cause::kCompute, Cause::kConversion, Cause::kFaultingKernel};

bool is_compute(Cause cause) { return std::ranges::count(kComputeCauses, cause) > 0; }

bool is_tracers_work(const EventLabel& label) {
  return label.activity == Activity::kOverhead &&
         (label.name == "tracing" || label.name == "trace buffers" || label.name == "instrumenting");
}

class TimeAttributor {
 public:
  TimeAttributor(const LinkedTrace& trace, const Windows& windows)
      : trace_{trace},
        windows_{windows},
        running_{trace.trace().window.start_ns, [this](std::int64_t from, std::int64_t to) {
                   attribute({from, to});
                 }} {
    const std::vector<RoundTrip> trips = round_trips_of(trace);
    causes_ = causes_of(trace, trips);
    for (const RoundTrip& trip : trips) {
      if (starts_within(windows, *trip.upload)) count_round_trip(trip);
      if (trace.framework() != Framework::kNone || trip.work_between != WorkBetween::kNone)
        trips_by_copy_[trip.upload] = trips_by_copy_[trip.download] = trip;
    }
    for (const TraceEvent& event : trace.events()) {
      if (trace.activity(event) == Activity::kApiCall && cause(event) == Cause::kSync &&
          trace.site_of(event).framework == Framework::kPyTorch &&
          !trace.site_of(event).framework_operator.empty())
        polling_sites_.insert(trace.site_index_of(event));
      const TraceEvent* call = trace.activity(event) == Activity::kKernel ? trace.call_of(event) : nullptr;
      if (call != nullptr) launching_lanes_.insert(call->lane);
    }
  }

  TimeAttribution run(double launch_us) && {
    for (const TraceEvent& event : trace_.events()) {
      if (trace_.activity(event) == Activity::kApiCall) {
        last_call_ = &event;
        if (starts_within(windows_, event)) count_call(event);
      } else if (cause(event) != Cause::kUnexplained) {
        add_work(event);
      } else if (is_tracers_work(trace_.trace().label_of(event))) {
        Windows& pauses = tracers_work_[event.lane];
        const std::int64_t start_ns =
            pauses.empty() ? event.start_ns : std::max(event.start_ns, pauses.back().end_ns);
        if (start_ns < event.end_ns) pauses.push_back({start_ns, event.end_ns});
      } else if (starts_within(windows_, event)) {
        note_observation(event);
      }
    }
    attribution_.streams = std::ssize(kernel_lanes_);
    next_ = nullptr;
    running_.advance_to(trace_.trace().window.end_ns);
    const auto busiest =
        std::ranges::max_element(threads_, {}, [](const auto& thread) { return thread.second.launches; });
    if (busiest != threads_.end()) attribution_.waiting_us = in_us(busiest->second.waiting_ns);
    attribution_.launching_us = least_launching_us(trace_, windows_, launch_us);
    attribution_.has_unseen_waiting |= attribution_[Cause::kSync].count > 2 * attribution_.launches;
    // These are slowed by their records on the GPU, whether or not it waits for a call.
    exposed_tracing_[static_cast<std::size_t>(Cause::kSmallCopy)] = small_copies_tracing_;
    exposed_tracing_[static_cast<std::size_t>(Cause::kPaging)] =
        static_cast<double>(attribution_[Cause::kPaging].count) * kTracingPerPaging;
    for (std::size_t i = 0; i < attribution_.by_cause.size(); ++i) {
      // The estimate of tracing overhead is rough, so it must never remove all of a cause's time.
      double& exposed_us = attribution_.by_cause[i].exposed_us;
      const double tracing_us = std::min(exposed_us * 2 / 3, exposed_tracing_[i] * launch_us);
      exposed_us -= tracing_us;
      attribution_.tracing_us += tracing_us;
    }
    attribution_.total_us = in_us(duration_ns(windows_)) - attribution_.tracing_us;
    return std::move(attribution_);
  }

 private:
  struct Thread {
    std::int64_t launches = 0;
    std::int64_t waiting_ns = 0;
  };

  [[nodiscard]] Cause cause(const TraceEvent& event) const { return causes_[trace_.index_of(event)]; }

  void count_round_trip(const RoundTrip& trip) {
    RoundTripCounts& counts = attribution_.round_trips;
    if (trip.work_between != WorkBetween::kNone) {
      ++counts.with_work;
      if (trip.work_between == WorkBetween::kMoreThanCopying) ++counts.with_heavy_work;
      return;
    }
    if (trip.edit == HostEdit::kNone) ++counts.unchanged;
    if (trip.edit == HostEdit::kNoneSeen) ++counts.like_unchanged;
    if (trip.edit == HostEdit::kUnknown) ++counts.unknown;
    if (trip.edit == HostEdit::kSeen) ++counts.edited;
    if (trip.edit != HostEdit::kSeen && trip.spans_gpu_work) counts.span_gpu_work = true;
  }

  void note_observation(const TraceEvent& event) {
    const std::string& name = trace_.name(event);
    if (name == kHostFault && trace_.trace().sites[event.site].source.is_known())
      attribution_[Cause::kPaging].where.note_host_code(event);
    if (name == kSamplingNewUploads || name == kSamplingRepeatedUploads)
      is_repeated_by_call_[trace_.call_of(event)] = name == kSamplingRepeatedUploads;
  }

  void count_call(const TraceEvent& call) {
    const CallKind kind = trace_.kind(call);
    if (kind == CallKind::kAllocation) ++attribution_[Cause::kAllocation].count;
    if (kind == CallKind::kLaunch) {
      ++attribution_.launches;
      ++threads_[call.lane].launches;
    } else if (kind == CallKind::kWait || cause(call) == Cause::kSync) {
      const TraceEvent* before = trace_.call_before(call);
      // A fetch and the wait for it are one wait, and so is a loop of queries.
      if (before == nullptr || (trace_.kind(*before) != CallKind::kWait && cause(*before) != Cause::kSync))
        ++attribution_.waits;
      attribution_.has_unseen_waiting |= is_fetched_for_script(call);
      threads_[call.lane].waiting_ns += overlap_ns(windows_, {call.start_ns, call.end_ns});
    }
  }

  void count_work(const TraceEvent& work) {
    CauseTime& cause_time = attribution_[cause(work)];
    const Activity activity = trace_.activity(work);
    if (activity == Activity::kHostCopy) return;
    ++cause_time.count;
    cause_time.busy_us += in_us(work.duration_ns());
    if (activity == Activity::kKernel) {
      ++attribution_.kernels;
      kernel_lanes_.insert(work.lane);
      attribution_.kernels_us += in_us(work.duration_ns());
    }
    if (is_compute(cause(work))) in_a_row_ = {};
    if (is_compute(cause(work)) || activity == Activity::kPageFault) return;

    const bool up = activity == Activity::kUpload || activity == Activity::kMigrationUp;
    if (cause(work) == Cause::kSmallCopy) small_copies_tracing_ += tracing_of_copy(trace_, work);
    if (const auto sampled = is_repeated_by_call_.extract(trace_.call_of(work));
        sampled && cause(work) == Cause::kTransfer)
      (sampled.mapped() ? attribution_.repeated_upload_bytes : attribution_.new_upload_bytes) += work.bytes;
    const bool pageable = is_pageable(trace_.trace().label_of(work));
    auto traffic = std::ranges::find_if(
        cause_time.traffic, [&](const Traffic& t) { return t.up == up && t.pageable == pageable; });
    if (traffic == cause_time.traffic.end()) traffic = cause_time.traffic.insert(traffic, {up, pageable});
    ++traffic->count;
    if (!std::exchange(in_a_row_[static_cast<std::size_t>(cause(work))][up ? 1 : 0], true)) ++traffic->rows;
    traffic->bytes += work.bytes;
    traffic->busy_us += in_us(work.duration_ns());
  }

  /// A storm is the faults of one kernel, or those of the host.
  [[nodiscard]] std::int64_t end_of_paging_ns(const TraceEvent& paging) const {
    const auto is_hosts = [&](const TraceEvent& event) {
      return trace_.activity(event) == Activity::kMigrationDown;
    };
    const std::int64_t pause_ns = is_hosts(paging) ? kHostPagingPauseNs : kPagingPauseNs;
    for (std::size_t i = trace_.index_of(paging) + 1; i < causes_.size(); ++i) {
      const TraceEvent& later = trace_.events()[i];
      if (later.start_ns > paging.end_ns + pause_ns || is_compute(causes_[i])) break;
      if (causes_[i] != Cause::kPaging) continue;
      return is_hosts(later) == is_hosts(paging) ? std::max(paging.end_ns, later.start_ns) : paging.end_ns;
    }
    return paging.end_ns;
  }

  void add_work(const TraceEvent& work) {
    next_ = &work;
    const std::int64_t end_ns = cause(work) == Cause::kPaging ? end_of_paging_ns(work) : work.end_ns;
    running_.add(work.start_ns, end_ns, cause(work));
    latest_[static_cast<std::size_t>(cause(work))] = &work;
    if (last_to_end_ == nullptr || work.end_ns >= last_to_end_->end_ns) last_to_end_ = &work;
    if (starts_within(windows_, work)) count_work(work);
  }

  /// Indexing by a mask, for example, launches several kernels only to learn the size of its result.
  [[nodiscard]] bool is_launch_of_polling_operator(const TraceEvent* call) const {
    return call != nullptr && trace_.kind(*call) == CallKind::kLaunch &&
           polling_sites_.contains(trace_.site_index_of(*call));
  }

  void charge(Cause cause, Window interval, const Spot& spot) {
    std::int64_t cost_ns = interval.duration_ns() > 0 ? overlap_ns(windows_, interval) : 0;
    if (cost_ns == 0) return;
    if (spot.gpu_idle) {
      const std::int64_t tracing_ns = std::min(cost_ns, overlap_ns(tracers_work_[spot.call->lane], interval));
      attribution_.tracing_us += in_us(tracing_ns);
      cost_ns -= tracing_ns;
    }
    attribution_[cause].exposed_us += in_us(cost_ns);
    if (is_launch_of_polling_operator(spot.call)) attribution_.polling_operators_us += in_us(cost_ns);
    attribution_[cause].where.note(trace_, spot, cost_ns);
    if (cause != Cause::kHost) return;
    for (const TraceEvent* sample : trace_.samples_in(interval))
      attribution_[cause].where.note_host_code(*sample);
  }

  void attribute(Window interval) {
    for (std::size_t i = 0; i < latest_.size(); ++i) {
      const auto cause = static_cast<Cause>(i);
      if (!running_.any(cause)) continue;
      // Paging has no call of its own, so it is placed by the kernel that meets it.
      const bool stalls_kernel = cause == Cause::kPaging && running_.any(Cause::kFaultingKernel);
      const TraceEvent* work = latest_[stalls_kernel ? static_cast<std::size_t>(Cause::kFaultingKernel) : i];
      const TraceEvent* call = trace_.call_of(*work);
      if (call == nullptr) return charge(cause, interval, {work, last_call_, interval.start_ns});
      return charge(cause, interval, {work, call, call->start_ns});
    }
    if (overlap_ns(windows_, interval) > 0) attribute_idle_time(interval);
  }

  /// Work that was launched long before waits for the GPU or for another stream, not for the host.
  static bool is_queued(const TraceEvent& launch, Window gap) {
    return launch.end_ns < gap.start_ns - kHostWorkNs;
  }

  /// The cause of the short gap while the host moves from one piece of work to the next.
  struct Turnaround {
    Cause cause = Cause::kUnexplained;
    const TraceEvent* call = nullptr;  ///< The call that caused the gap.
  };

  [[nodiscard]] Turnaround turnaround_of(Window gap, const TraceEvent& launch) const {
    for (const Cause transfer :
         {Cause::kRoundTrip, Cause::kSync, Cause::kSmallCopy, Cause::kPageable, Cause::kTransfer}) {
      for (const TraceEvent* neighbour : {last_to_end_, next_}) {
        if (neighbour == nullptr || cause(*neighbour) != transfer) continue;
        const TraceEvent* call = trace_.call_of(*neighbour);
        return {transfer, call != nullptr ? call : &launch};
      }
    }
    if (is_queued(launch, gap)) return {Cause::kUnexplained, &launch};
    for (const TraceEvent* call = &launch; call != nullptr && call->end_ns > gap.start_ns;
         call = trace_.call_before(*call)) {
      if (trace_.kind(*call) == CallKind::kWait) return {Cause::kSync, call};
    }
    if (is_launch_of_polling_operator(&launch)) return {Cause::kSync, &launch};
    const bool is_graph = trace_.name(launch).find("Graph") != std::string::npos;
    return {is_graph ? Cause::kUnexplained : Cause::kLaunch, &launch};
  }

  /// Absent if it is part of the turnaround.
  [[nodiscard]] std::optional<Cause> own_cause(const TraceEvent& call, Window idle) const {
    const CallKind kind = trace_.kind(call);
    if (kind == CallKind::kAllocation) return Cause::kAllocation;
    if (cause(call) != Cause::kUnexplained) return cause(call);
    if (idle.duration_ns() < kHostWorkNs || kind == CallKind::kLaunch) return {};
    return kind == CallKind::kOther ? Cause::kHost : Cause::kUnexplained;
  }

  /// Whether a gap belongs to a large copy: a framework stages it, or it is light work within a round trip.
  [[nodiscard]] bool is_staging(Window gap) const {
    const auto only_at = [&](const TraceEvent& first, const TraceEvent& second) {
      return trace_.framework() != Framework::kNone &&
             std::ranges::all_of(trace_.samples_in(gap), [&](const TraceEvent* sample) {
               return lies_at_copy(trace_, *sample, first) || lies_at_copy(trace_, *sample, second);
             });
    };
    for (const TraceEvent* neighbour : {next_, last_to_end_}) {
      const auto found = trips_by_copy_.find(neighbour);
      if (found == trips_by_copy_.end()) continue;
      const RoundTrip& trip = found->second;
      if (next_ == trip.upload && !trip.spans_gpu_work)
        return trip.work_between != WorkBetween::kMoreThanCopying;
      return only_at(*trip.download, *trip.upload);
    }
    return next_ != nullptr && cause(*next_) == Cause::kPageable &&
           !is_pageable(trace_.trace().label_of(*next_)) && only_at(*next_, *next_);
  }

  /// The shortest period outside CUDA that is the program's own work, and not its framework's on the way to
  /// this call.
  [[nodiscard]] std::int64_t least_host_work_ns(Window gap, const TraceEvent* launch) const {
    if (launch != nullptr && (is_staging(gap) || is_fetched_for_script(*launch)))
      return std::numeric_limits<std::int64_t>::max();
    return trace_.framework() == Framework::kJax ? kHostWorkInJaxNs : kHostWorkNs;
  }

  /// JAX copies on threads of its own, while the script waits for them outside CUDA.
  [[nodiscard]] bool is_frameworks_thread(const TraceEvent& call) const {
    return trace_.framework() == Framework::kJax && !launching_lanes_.contains(call.lane);
  }
  [[nodiscard]] bool is_fetched_for_script(const TraceEvent& call) const {
    return cause(call) == Cause::kSync && is_frameworks_thread(call);
  }

  /// Walks back along the thread that ends the gap.
  void attribute_idle_time(Window gap) {
    const TraceEvent* launch = next_ != nullptr ? trace_.call_of(*next_) : nullptr;
    const TraceEvent* call = launch != nullptr ? launch : last_call_;
    if (call == nullptr) return charge(Cause::kUnexplained, gap, {});
    const Turnaround turnaround = turnaround_of(gap, *call);
    const TraceEvent* work = next_ != nullptr ? next_ : last_to_end_;
    const double host_work_before_us = attribution_[Cause::kHost].exposed_us;

    const std::int64_t least_work_ns = least_host_work_ns(gap, launch);

    const auto within = [&](std::int64_t from, std::int64_t to) {
      return Window{std::max(from, gap.start_ns), std::min(to, gap.end_ns)};
    };
    const auto charge_at = [&](std::optional<Cause> cause, Window idle, std::int64_t host_time_ns) {
      if (cause == Cause::kUnexplained && idle.duration_ns() > 0)
        attribution_.unrecorded_us += in_us(overlap_ns(windows_, idle));
      if (cause) return charge(*cause, idle, {work, call, host_time_ns, true});
      charge(turnaround.cause, idle, {work, turnaround.call, turnaround.call->start_ns, true});
    };
    const auto charge_own_code = [&](std::int64_t from, std::int64_t to) {
      const Window idle = within(from, to);
      // Before the gap, a framework's own thread was only asleep.
      const std::int64_t own_ns = is_frameworks_thread(*call) ? idle.duration_ns() : to - from;
      const bool is_work = idle.duration_ns() > 0 &&
                           own_ns - (idle.duration_ns() - overlap_ns(windows_, idle)) >= least_work_ns;
      if (is_work) ++attribution_[Cause::kHost].count;
      charge_at(is_work ? std::optional{Cause::kHost} : std::nullopt, idle,
                (idle.start_ns + idle.end_ns) / 2);
    };

    if (launch == nullptr) {
      charge_own_code(call->end_ns, gap.end_ns);
    } else {
      if (!is_queued(*launch, gap) && std::exchange(last_exposed_, launch) != launch) {
        exposed_tracing_[static_cast<std::size_t>(turnaround.cause)] +=
            trace_.kind(*launch) == CallKind::kCopy ? tracing_of_copy(trace_, *next_)
                                                    : tracing_of_launch(trace_);
      }
      const Window queued = within(call->end_ns, gap.end_ns);
      charge_at(queued.duration_ns() < kHostWorkNs ? std::nullopt : std::optional{Cause::kUnexplained},
                queued, call->start_ns);
    }
    while (call != nullptr && call->end_ns > gap.start_ns) {
      const TraceEvent* before = trace_.call_before(*call);
      const std::int64_t free_ns = before != nullptr ? before->end_ns : trace_.trace().window.start_ns;
      const Window idle = within(std::max(call->start_ns, free_ns), call->end_ns);
      charge_at(own_cause(*call, idle), idle, call->start_ns);
      charge_own_code(free_ns, call->start_ns);
      call = before;
    }
    if (turnaround.cause == Cause::kSync)
      attribution_.host_work_after_waits_us += attribution_[Cause::kHost].exposed_us - host_work_before_us;
  }

  const LinkedTrace& trace_;
  const Windows& windows_;
  std::vector<Cause> causes_;
  IntervalWalker<Cause, kCauses> running_;
  TimeAttribution attribution_;

  std::array<const TraceEvent*, static_cast<std::size_t>(Cause::kAllocation)> latest_{};  ///< By cause.
  const TraceEvent* last_to_end_ = nullptr;
  const TraceEvent* next_ = nullptr;  ///< Time is being attributed up to this work.
  const TraceEvent* last_call_ = nullptr;
  std::array<std::array<bool, 2>, static_cast<std::size_t>(Cause::kAllocation)> in_a_row_{};  ///< Down, up.
  std::map<std::uint32_t, Thread> threads_;
  std::set<std::uint32_t> kernel_lanes_;
  std::set<std::uint32_t> launching_lanes_;
  std::set<std::uint32_t> polling_sites_;
  std::map<const TraceEvent*, RoundTrip> trips_by_copy_;   ///< By both of their copies.
  std::map<const TraceEvent*, bool> is_repeated_by_call_;  ///< Of sampled uploads that have not yet run.

  std::map<std::uint32_t, Windows> tracers_work_;  ///< By thread.
  const TraceEvent* last_exposed_ = nullptr;       ///< The last call that the GPU had to wait for.
  std::array<double, kCauses> exposed_tracing_{};  ///< In launches, by cause.
  double small_copies_tracing_ = 0;
};

}  // namespace

std::int64_t CauseTime::bytes() const {
  std::int64_t sum = 0;
  for (const Traffic& part : traffic) sum += part.bytes;
  return sum;
}

double TimeAttribution::compute_us() const {
  double sum_us = 0;
  for (const Cause cause : kComputeCauses) sum_us += (*this)[cause].exposed_us;
  return sum_us;
}

double TimeAttribution::kernel_exposure() const { return std::min(1.0, compute_us() / kernels_us); }

double TimeAttribution::gaps_between_kernels_us() const {
  return (*this)[Cause::kLaunch].exposed_us + (*this)[Cause::kUnexplained].exposed_us - unrecorded_us;
}

TimeAttribution time_attribution_of(const LinkedTrace& trace, const Windows& windows, const Peaks& peaks) {
  return TimeAttributor{trace, windows}.run(measured_peak(peaks, peak::kLaunchQueued).value_or(0));
}

}  // namespace gtune
