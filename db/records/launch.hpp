#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "db/records/kernel_code.hpp"

namespace gtune {

/// How a kernel is launched, and the multiprocessor resources that each block uses.
struct LaunchShape {
  std::array<std::int64_t, 3> grid{1, 1, 1};
  std::array<std::int64_t, 3> block{1, 1, 1};
  int registers = 0;     ///< Per thread.
  int local_bytes = 0;   ///< Per thread: spills, and arrays that are indexed at run time.
  int shared_bytes = 0;  ///< Static and dynamic.

  [[nodiscard]] std::int64_t blocks() const { return grid[0] * grid[1] * grid[2]; }
  [[nodiscard]] std::int64_t threads() const { return block[0] * block[1] * block[2]; }
  auto operator<=>(const LaunchShape&) const = default;
};

/// Hardware counters of one launch, by CUPTI's metric names. Metrics that the GPU did not report are absent.
using Counters = std::map<std::string, double>;

/// What an earlier run of a program has shown of a kernel in one launch shape.
struct KernelToCount {
  std::string name;
  LaunchShape launch;
  std::int64_t launches = 1;  ///< In the process that makes the most.
  double time_us = 0;         ///< Of one launch.
  bool has_source_lines = false;
};

struct KernelCounters {
  std::string name;  ///< Demangled, as in a trace.
  LaunchShape launch;
  Counters values;
  KernelCode code;  ///< With the samples of one launch.
};

/// The result of a run that reads hardware counters.
struct CounterReport {
  std::vector<KernelCounters> kernels;
  std::string unavailable;  ///< Why there are no counters, and how to enable them.
};

}  // namespace gtune
