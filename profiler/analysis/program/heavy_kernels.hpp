// Picks the kernels of a program that are worth judging, and gathers what is known of each.
#pragma once

#include <vector>

#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/kernel_findings.hpp"
#include "profiler/analysis/program/kernel_overlap.hpp"
#include "profiler/analysis/program/program_findings.hpp"

namespace gtune {

/// The launches of one kernel, in one shape, in the steady state.
struct HeavyKernel {
  std::uint32_t label = 0;
  std::uint32_t gpu = 0;
  KernelTime time;
  double exposed_us = 0;
  std::vector<float> times_us;
  Location where;
  bool is_heavy = false;  ///< Lighter ones only add to the findings.
  Framework framework = Framework::kNone;
};

/// Null if the kernel was not counted in this shape.
[[nodiscard]] const KernelCounters* counters_for(const EventLabel& label, const CounterReport* report);

/// The heavy ones come first.
[[nodiscard]] std::vector<HeavyKernel> heavy_kernels_of(const CallFacts& facts, const Windows& steady,
                                                        const CounterReport* counters);

/// Reorders the kernel's times.
[[nodiscard]] KernelFacts facts_of(HeavyKernel& kernel, const Trace& trace, const CounterReport* report);

}  // namespace gtune
