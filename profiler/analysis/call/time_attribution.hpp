#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "db/records/finding.hpp"
#include "profiler/analysis/call/causes.hpp"
#include "profiler/analysis/call/linked_trace.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {

/// A moment that cost time.
struct Spot {
  const TraceEvent* work = nullptr;  ///< What the GPU was doing, or did next.
  const TraceEvent* call = nullptr;  ///< What the host was doing, or did next. Either may be null.
  std::int64_t host_time_ns = 0;     ///< When the calling thread's ranges are looked up.
  bool gpu_idle = false;
};

/// Finds the place in a program where a cost is highest, from a sample of bounded size.
class Location {
 public:
  void note(const LinkedTrace& trace, const Spot& spot, std::int64_t cost_ns);
  /// The host's own code lies between its calls. Only its faults and the samples of a script show it.
  void note_host_code(const TraceEvent& sample) { ++samples_by_site_[sample.site]; }

  /// Names the kernel only if `with_kernel`.
  [[nodiscard]] Place place(const LinkedTrace& trace, bool with_kernel = false) const;
  /// The name of the call with the highest cost; empty if none is known.
  [[nodiscard]] std::string call(const LinkedTrace& trace) const;

 private:
  std::vector<Spot> sample_;  ///< One for each `step_ns_` of cost.
  std::int64_t step_ns_ = 64;
  std::int64_t unsampled_ns_ = 0;
  std::map<std::uint32_t, std::int64_t> cost_by_site_;
  std::map<std::uint32_t, std::int64_t> samples_by_site_;
};

/// Transfers of one cause, direction and kind of host memory.
struct Traffic {
  bool up = false;
  bool pageable = false;
  std::int64_t count = 0;
  std::int64_t rows = 0;  ///< Sequences of transfers with no kernel in between.
  std::int64_t bytes = 0;
  double busy_us = 0;
};

struct CauseTime {
  double exposed_us = 0;   ///< The time that is attributed to this cause alone.
  std::int64_t count = 0;  ///< Its kernels, transfers, calls or periods of host code.
  double busy_us = 0;      ///< The sum of its events on the GPU, hidden or not.
  std::vector<Traffic> traffic;
  Location where;

  [[nodiscard]] std::int64_t bytes() const;
};

/// Downloads that are uploaded again at once. If the host edits the data, their time is not attributed to
/// kRoundTrip.
struct RoundTripCounts {
  std::int64_t unchanged = 0;
  std::int64_t like_unchanged = 0;  ///< Not compared, unlike others of the same buffer.
  std::int64_t unknown = 0;
  std::int64_t edited = 0;
  bool span_gpu_work = false;  ///< Of those that are not edited.
  std::int64_t with_work =
      0;  ///< These are attributed to kRoundTrip, and so is light work between their copies.
  std::int64_t with_heavy_work = 0;

  /// Whether most of them are only the price of work on the host.
  [[nodiscard]] bool are_for_host_work() const {
    return 2 * with_heavy_work > unchanged + like_unchanged + unknown + with_work;
  }
};

/// Attributes every moment of some windows to one cause: the GPU's current work, or, if the GPU is idle, the
/// activity of the thread that submits its next work.
struct TimeAttribution {
  double total_us = 0;    ///< The estimated time without tracing.
  double tracing_us = 0;  ///< The estimated overhead of tracing.
  std::array<CauseTime, kCauses> by_cause;

  std::int64_t kernels = 0;
  double kernels_us = 0;
  std::int64_t launches = 0;  ///< Calls, so a graph's launch is one.
  double launching_us =
      0;  ///< The least that the host needs to make these launches, however fast the GPU is.
  double polling_operators_us =
      0;                   ///< The part of kSync and kCompute that PyTorch's waiting operators launch.
  std::int64_t waits = 0;  ///< Calls that wait for a GPU or fetch a few numbers from it.
  double waiting_us = 0;   ///< The time in waits, on the thread with most launches.
  /// The waits are a loop of their own, or go through a framework's threads, so `waiting_us` is only a part.
  bool has_unseen_waiting = false;
  double host_work_after_waits_us = 0;  ///< The part of kHost in gaps that a wait opened.
  double unrecorded_us = 0;  ///< The part of kUnexplained in which a wait or queued work is held up for long.
  std::int64_t streams = 0;  ///< The streams that run kernels.
  RoundTripCounts round_trips;
  /// Of the large pinned uploads that were compared with the last one to the same place.
  std::int64_t new_upload_bytes = 0;
  std::int64_t repeated_upload_bytes = 0;
  bool is_overlap_known = true;  ///< False if a model cannot tell how far copies and kernels overlap.

  [[nodiscard]] const CauseTime& operator[](Cause cause) const {
    return by_cause[static_cast<std::size_t>(cause)];
  }
  [[nodiscard]] CauseTime& operator[](Cause cause) { return by_cause[static_cast<std::size_t>(cause)]; }

  /// Of all kernels, and of copies within the GPU.
  [[nodiscard]] double compute_us() const;
  /// Whether a cause has only the copies at the two ends of a loop of round trips.
  [[nodiscard]] bool are_nearly_all_round_trips(Cause cause) const {
    return (*this)[cause].count * 10 < (*this)[Cause::kRoundTrip].count && (*this)[cause].count <= 2;
  }
  /// The share of the kernels' own time that the program spends on them. It is below 1 if they overlap.
  [[nodiscard]] double kernel_exposure() const;
  /// The short ones, whether the host or the GPU causes them.
  [[nodiscard]] double gaps_between_kernels_us() const;
};

[[nodiscard]] TimeAttribution time_attribution_of(const LinkedTrace& trace, const Windows& windows,
                                                  const Peaks& peaks);

}  // namespace gtune
