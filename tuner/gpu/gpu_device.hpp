#pragma once

#include <memory>

#include "kernels/family.hpp"
#include "tuner/measure/device.hpp"

namespace gtune {

/// Tracing slows every launch and cannot be turned off, so a process does one or the other.
enum class Purpose : std::uint8_t { kMeasuring, kTracing };

/// A card in this process. A fault on it is thrown, since the process cannot recover from one.
std::unique_ptr<Device> make_gpu_device(Families families, int ordinal, Purpose purpose);

}  // namespace gtune
