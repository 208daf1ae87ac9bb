#pragma once

#include "profiler/analysis/call/linked_trace.hpp"
#include "profiler/analysis/intervals.hpp"

namespace gtune {

/// A program's life in three parts, which together cover it.
struct Phases {
  /// Up to the end of its loop's first pass; and later, its warm-up, one-off pauses and the tracer's hashing.
  Windows start_up;
  /// The other passes. A program with no loop is taken as one call, from its first work on a GPU to its
  /// last.
  Windows steady;
  Windows wind_down;
  bool has_loop = false;
  Windows all_work;                ///< What `steady` would be with no loop.
  std::int64_t autotuning_ns = 0;  ///< A part of `start_up`.
};

[[nodiscard]] Phases phases_of(const LinkedTrace& trace);

}  // namespace gtune
