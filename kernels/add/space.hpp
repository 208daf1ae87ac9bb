// The configurations of add, and what each means to the kernels.
#pragma once

#include "db/records/device.hpp"
#include "kernels/add/enqueue.hpp"
#include "kernels/space.hpp"

namespace gtune::add {

constexpr auto names_of(Variant /*tag*/) { return names("plain", "vectors"); }

Space gpu_space();
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

Tuning tuning_of(const Config& config);

}  // namespace gtune::add
