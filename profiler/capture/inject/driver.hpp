// Questions to the driver that the program has loaded and initialised.
#pragma once

#include <vector>

#include "db/records/device.hpp"

namespace gtune {

/// The cards that this process sees, in CUDA's order, without `driver` and `host`. Makes no context.
[[nodiscard]] std::vector<DeviceInfo> visible_cards();

/// For each thread of a kernel that is about to be launched, as a CUfunction or a CUkernel; 0 if unknown.
[[nodiscard]] int local_bytes_of_kernel(void* kernel);

}  // namespace gtune
