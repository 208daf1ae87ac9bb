#pragma once

#include "db/records/device.hpp"

namespace gtune {

/// Starts CUDA, but no context. Throws NoDeviceError with the cause and the fix.
DeviceInfo describe_gpu(int ordinal);

}  // namespace gtune
