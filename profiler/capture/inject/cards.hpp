#pragma once

#include <vector>

#include "db/records/device.hpp"

namespace gtune {

/// The cards that this process sees, in CUDA's order, without `driver` and `host`. Call once the process has
/// initialised the driver. Makes no context.
[[nodiscard]] std::vector<DeviceInfo> visible_cards();

}  // namespace gtune
