#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/records/finding.hpp"
#include "profiler/analysis/call/linked_trace.hpp"

namespace gtune {

/// Events of one name, summed over a whole trace.
struct Total {
  std::string name;
  std::int64_t count = 0;
  double total_us = 0;
  double min_us = 0;
  double max_us = 0;

  [[nodiscard]] double mean_us() const { return total_us / static_cast<double>(count); }
};

struct KernelTotal : Total {
  std::optional<LaunchShape> launch;  ///< The one with the most time.
  std::int64_t shapes = 0;
};

/// Copies, fills or migrations of one kind, whose sizes lie within a factor of 16.
struct CopyTotal : Total {
  Activity activity = Activity::kUpload;
  std::int64_t bytes = 0;
  std::int64_t smallest_bytes = 0;
  std::int64_t largest_bytes = 0;
};

struct RangeTotal : Total {
  double gpu_us = 0;  ///< Of the kernels and copies that were launched inside it.
};

/// The kernels and copies that one operator on one line of the user's code asked for.
struct LineTotal : Total {
  CallSite site;
};

/// Each list has the most time first.
struct Totals {
  std::vector<KernelTotal> kernels;
  std::vector<CopyTotal> copies;
  std::vector<LineTotal> lines;
  std::vector<Total> calls;
  std::vector<Total> overheads;
  std::vector<RangeTotal> ranges;
  std::vector<double> gpu_us;  ///< Of the kernels and copies on each GPU, in the trace's order.
};

[[nodiscard]] Totals totals_of(const LinkedTrace& trace);

struct ProgramAnalysis {
  bool has_loop = false;
  TimeBreakdown start_up;
  TimeBreakdown wind_down;
  Totals totals;
  Explanation steady;  ///< Its time breakdown is absent if no GPU did any work.
  /// The kernels that are worth counting, heaviest first.
  std::vector<KernelToCount> heavy_kernels;
  std::vector<std::string> notes;
  Windows steady_windows;
};

/// `peaks` has an entry for each of the trace's GPUs, which is empty where none were measured. `counters`
/// is null if they were not asked for. `program` is the command line, for advice that repeats it.
[[nodiscard]] ProgramAnalysis analyse_program(const Trace& trace, const std::vector<Peaks>& peaks,
                                              const CounterReport* counters, std::string_view program = {});

/// `label` is that of a kernel with events in the trace.
[[nodiscard]] KernelToCount kernel_to_count(const Trace& trace, std::uint32_t label);

}  // namespace gtune
