// What the source files of enhance share.
#pragma once

#include "kernels/built_in_family.hpp"
#include "kernels/enhance/settings.hpp"
#include "kernels/enhance/tuning.hpp"

namespace gtune::enhance {

constexpr auto names_of(Variant /*tag*/) { return names("round_trips", "resident", "fused"); }

const ParameterTable<Tuning>& parameters();

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

/// Reads the parameters of the filter too. Throws InputError for an unknown variant.
Tuning tuning_of(const Config& config);

}  // namespace gtune::enhance
