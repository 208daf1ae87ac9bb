#pragma once

#include <algorithm>

#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

/// A trial's call is assumed to be one of this many in a row, which a larger batch could combine.
inline constexpr std::int64_t kCallsInARow = 16;

/// What it costs to launch the kernels of one call.
struct LaunchCost {
  std::int64_t launches = 0;
  bool in_graph = false;
  double each_us = 0;                  ///< Of an empty kernel; 0 if it was not measured.
  std::optional<double> with_wait_us;  ///< Of one launch and the wait for it, if the call waits.
  double total_us = 0;
};

[[nodiscard]] LaunchCost launch_cost_of(const Trial& trial, const Peaks& peaks);

/// The frames in one chunk.
inline std::int64_t chunk_of(const Trial& trial) {
  return std::max<std::int64_t>(1, integer_or(trial.config, "chunk", trial.workload.batch));
}

/// The larger of the two copies that move one chunk.
[[nodiscard]] std::int64_t chunk_bytes_of(const Trial& trial);

/// Applies the rules that `gtune profile` uses to a trial's call. Few trials are traced, so the call's time
/// is also attributed by a model, from its configuration, its kernel's time and the GPU's measured peaks.
class CallModel {
 public:
  /// `siblings` must outlive this.
  explicit CallModel(const Siblings& siblings);

  /// The rule's verdict on the model. It has no evidence, because the model's figures are not measurements.
  [[nodiscard]] Verdict modelled(CallRule rule) const;
  /// The rule's verdict on the trace, scaled to the timed call. Absent unless its speedup is worth showing.
  [[nodiscard]] Verdict traced(CallRule rule) const;
  /// The verdict on the trace if there is one, and otherwise on the model.
  [[nodiscard]] Verdict judged(CallRule rule) const;

 private:
  const Peaks& peaks_;
  TimeAttribution modelled_;
  LinkedTrace linked_;  ///< Empty if there is no usable trace.
  TimeAttribution traced_;
};

}  // namespace gtune
