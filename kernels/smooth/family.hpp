// What the source files of smooth share, and what enhance takes from them.
#pragma once

#include "kernels/built_in_family.hpp"
#include "kernels/smooth/cpu/smooth_cpu.hpp"
#include "kernels/smooth/enqueue.hpp"

namespace gtune::smooth {

constexpr auto names_of(Variant /*tag*/) {
  return names("plain", "shared_tile", "shared_fused", "register_tile", "register_strip", "whole_shared",
               "whole_registers");
}

const ParameterTable<Tuning>& parameters();
const ParameterTable<CpuConfig>& cpu_parameters();

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

Problem problem_of(const Workload& workload);

/// The test data of a workload. For floating-point pixels it reaches both ends of the type's range.
std::vector<Pattern> patterns_for(const Workload& workload);

}  // namespace gtune::smooth
