#pragma once

#include "db/records/device.hpp"
#include "kernels/space.hpp"

namespace gtune::conv {

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

}  // namespace gtune::conv
