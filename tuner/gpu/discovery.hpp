#pragma once

#include "db/records/device.hpp"

namespace gtune {

/// Initialises CUDA, but creates no context. Throws NoDeviceError with the cause and the fix.
DeviceInfo describe_gpu(int ordinal);

}  // namespace gtune
