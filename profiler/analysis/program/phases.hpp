// Tells a program's loop from its start-up: compilation, autotuning, each kernel's first use, and one-off
// pauses. `phases_of` does the whole job, and the other functions are its steps.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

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

/// How often a kernel, and a copy, must repeat to be part of a loop.
inline constexpr std::int64_t kFewestRepeats = 3;
inline constexpr std::int64_t kMoreThanInputs = 8;

/// The weight includes the cost of a launch, so that short work counts too.
inline std::int64_t weight_ns(const TraceEvent& work) { return work.duration_ns() + 5000; }

/// Numbers the names of kernels and copies. A kernel has a label for each shape of launch, but one name.
class WorkNames {
 public:
  explicit WorkNames(const Trace& trace) {
    std::unordered_map<std::string_view, std::uint32_t> ids;
    for (const EventLabel& label : trace.labels)
      ids_.push_back(is_stream_work(label.activity) ? ids.try_emplace(label.name, ids.size()).first->second
                                                    : 0);
  }

  [[nodiscard]] std::uint32_t of(const TraceEvent& work) const { return ids_[work.label]; }

 private:
  std::vector<std::uint32_t> ids_;  ///< By label.
};

struct WarmUp {
  /// Where the program tried kernels out. What repeats in there is not its loop.
  Windows autotuning;
  /// The autotuning, the parts of the first pass, and the pauses before each new kernel.
  Windows all;
};

/// A program warms up for as long as it meets new kernels and loads code. This cuts its work into segments at
/// those moments, takes the last sizeable loop for the program's own, and judges the segments before that
/// loop. An earlier loop that is a phase of the program in its own right is no warm-up.
[[nodiscard]] WarmUp warm_up_of(const LinkedTrace& trace);

}  // namespace gtune
