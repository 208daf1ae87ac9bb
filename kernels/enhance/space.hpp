#pragma once

#include "db/records/device.hpp"
#include "kernels/enhance/tuning.hpp"
#include "kernels/space.hpp"

namespace gtune::enhance {

constexpr auto names_of(Variant /*tag*/) { return names("round_trips", "resident", "fused"); }

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

/// Throws InputError if it names no variant.
Tuning tuning_of(const Config& config);
Config config_of(const Tuning& tuning);

}  // namespace gtune::enhance
