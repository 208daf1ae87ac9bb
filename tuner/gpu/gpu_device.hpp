#pragma once

#include <memory>

#include "db/records/device.hpp"
#include "kernels/family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Initialises CUDA, but creates no context. Throws NoDeviceError with the cause and the fix.
DeviceInfo describe_gpu(int ordinal);

/// Tracing slows every launch and cannot be turned off, so each process has one purpose. Metering means
/// reading energy and hardware counters. The names are used as the worker's first argument.
enum class Purpose : std::uint8_t { kMeasuring, kTracing, kMetering };
constexpr auto names_of(Purpose /*tag*/) { return names("gpu", "trace", "meter"); }

/// A GPU in this process. A GPU fault throws an exception, because the process cannot recover from it.
std::unique_ptr<Device> make_gpu_device(Families families, int ordinal, Purpose purpose);

}  // namespace gtune
