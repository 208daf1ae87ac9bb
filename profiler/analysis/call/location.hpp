#pragma once

#include <map>
#include <string>
#include <vector>

#include "db/records/finding.hpp"
#include "profiler/analysis/call/linked_trace.hpp"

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
  void note(const Spot& spot, std::int64_t cost_ns);

  /// Names the kernel only if `with_kernel`.
  [[nodiscard]] Place place(const LinkedTrace& trace, bool with_kernel = false) const;
  /// The name of the call with the highest cost; empty if none is known.
  [[nodiscard]] std::string call(const LinkedTrace& trace) const;

 private:
  std::vector<Spot> sample_;  ///< One for each `step_ns_` of cost.
  std::int64_t step_ns_ = 64;
  std::int64_t unsampled_ns_ = 0;
  std::map<std::uint32_t, std::int64_t> cost_by_site_;
};

}  // namespace gtune
