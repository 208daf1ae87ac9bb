// The parameters of smooth, and the configurations that a sweep tries.
#pragma once

#include "kernels/built_in_family.hpp"
#include "kernels/smooth/cpu/smooth_cpu.hpp"
#include "kernels/smooth/enqueue.hpp"
#include "kernels/smooth/settings.hpp"

namespace gtune::smooth {

constexpr auto names_of(Variant /*tag*/) {
  return names("plain", "shared_tile", "shared_fused", "register_tile", "register_strip", "whole_shared",
               "whole_registers");
}

const ParameterTable<Tuning>& parameters();
const ParameterTable<CpuConfig>& cpu_parameters();

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

}  // namespace gtune::smooth
