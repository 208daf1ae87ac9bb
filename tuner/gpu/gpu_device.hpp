#pragma once

#include <memory>

#include "kernels/family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Tracing slows every launch and cannot be turned off, so a process has one purpose. Metering is reading
/// energy and hardware counters. The names are the worker's first argument.
enum class Purpose : std::uint8_t { kMeasuring, kTracing, kMetering };
constexpr auto names_of(Purpose /*tag*/) { return names("gpu", "trace", "meter"); }

/// A GPU in this process. A fault on it is thrown, since the process cannot recover from one.
std::unique_ptr<Device> make_gpu_device(Families families, int ordinal, Purpose purpose);

}  // namespace gtune
