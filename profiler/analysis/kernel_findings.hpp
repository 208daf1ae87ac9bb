#pragma once

#include <optional>
#include <string>

#include "db/records/device.hpp"
#include "db/records/finding.hpp"
#include "db/records/launch.hpp"
#include "profiler/analysis/roofline.hpp"

namespace gtune {

/// What is known about one launch. More is known for a trial than for a profiled program.
struct KernelFacts {
  std::string name;
  double time_us = 0;  ///< Never from the pass that read the counters.
  std::optional<LaunchShape> launch;
  Counters counters;  ///< Empty if there are none.
  std::optional<int> spill_bytes;
  std::optional<RooflineBound> roofline;       ///< For the least work that gives the result.
  std::optional<ElementType> precision;        ///< Of its arithmetic.
  std::optional<std::int64_t> constant_bytes;  ///< What it reads through the constant cache.
  std::optional<double> elements_per_thread;   ///< Of its input.
};

/// The kernel-level findings, largest speedup first. Their times are those of one launch. A kernel at its
/// peak gets only `at-limit`. `limits` may be empty.
[[nodiscard]] std::vector<Finding> kernel_findings(const KernelFacts& kernel, const DeviceInfo& gpu,
                                                   const Peaks& peaks);

/// The ids that these facts cannot decide.
[[nodiscard]] std::vector<FindingId> undecidable(const KernelFacts& kernel);

}  // namespace gtune
