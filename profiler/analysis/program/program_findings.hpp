#pragma once

#include <vector>

#include "db/records/finding.hpp"
#include "profiler/analysis/program/totals.hpp"

namespace gtune {

struct ProgramAnalysis {
  bool has_loop = false;
  TimeBreakdown start_up;
  TimeBreakdown wind_down;
  Totals totals;
  Explanation steady;  ///< Its time breakdown is absent if no GPU did any work.
  /// The kernels that kernel-level findings are sought for, heaviest first.
  std::vector<EventLabel> heavy_kernels;
  std::vector<std::string> notes;
};

/// `limits` has an entry for each of the trace's GPUs, which is empty where none were measured. `counters`
/// is null if they were not asked for.
[[nodiscard]] ProgramAnalysis analyse_program(const Trace& trace, const std::vector<Peaks>& peaks,
                                              const CounterReport* counters);

}  // namespace gtune
