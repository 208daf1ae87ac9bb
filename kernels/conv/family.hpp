// What the source files of conv share, and what enhance takes from them.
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

/// Whether this tuning gives the default's result on these images: the same bytes for u8, and otherwise the
/// same up to rounding errors that are small beside the pixels under the filter.
bool agrees_with_default(const Problem& problem, const Tuning& tuning, std::span<const std::byte> images);

}  // namespace gtune::conv
