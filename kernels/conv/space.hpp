// The parameters of conv, and the configurations that a sweep tries.
#pragma once

#include "kernels/built_in_family.hpp"
#include "kernels/conv/cpu/conv_cpu.hpp"
#include "kernels/conv/filter_setting.hpp"
#include "kernels/conv/tuning.hpp"

namespace gtune::conv {

constexpr auto names_of(Variant /*tag*/) {
  return names("constant", "global", "shared", "shared_tile", "register_tile", "separable", "fft");
}

const ParameterTable<Tuning>& parameters();
const ParameterTable<CpuConfig>& cpu_parameters();

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

}  // namespace gtune::conv
