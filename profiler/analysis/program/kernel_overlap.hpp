// Concurrent kernels share their GPU, so a faster kernel saves the program less time than it saves itself.
#pragma once

#include <functional>
#include <vector>

#include "db/records/finding.hpp"
#include "profiler/analysis/call/linked_trace.hpp"

namespace gtune {

/// The time of one kernel's launches in one shape. Launches that run together divide each moment by the part
/// of the GPU that their grids can occupy.
struct KernelTime {
  double summed_us = 0;  ///< The launches' own durations. The other fields hold divided time.
  double alone_us = 0;
  double with_itself_us = 0;  ///< Beside other launches of the same kernel, and nothing else.
  /// `with_itself_us`, times the part of the GPU that all those grids occupy. Time in which the host launches
  /// them no faster than they run counts in full.
  double occupied_us = 0;
  double contended_us = 0;  ///< Beside other kernels, on a GPU that cannot hold them all.
  double hidden_us = 0;     ///< Beside other kernels that would take as long without it.

  [[nodiscard]] double divided_us() const { return alone_us + with_itself_us + contended_us + hidden_us; }

  /// The time that a change saves, if it shortens a launch that runs alone to the fraction `left`.
  [[nodiscard]] double saved_us(FindingId change, double left) const;

  KernelTime& operator+=(const KernelTime& more);
};

/// A grid occupies the whole GPU once every scheduler of every multiprocessor has a warp of it.
[[nodiscard]] double occupied_part(const EventLabel& kernel, const DeviceInfo& gpu);

/// Whether the speedup of a kernel finding comes from a part of the GPU that the kernel leaves idle.
[[nodiscard]] bool needs_idle_resources(FindingId id);

/// By label, for the kernels that `counts` accepts.
[[nodiscard]] std::vector<KernelTime> kernel_times(const LinkedTrace& trace,
                                                   const std::function<bool(const TraceEvent&)>& counts);

}  // namespace gtune
