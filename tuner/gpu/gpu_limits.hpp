#pragma once

#include "tuner/gpu/gpu_clock.hpp"

namespace gtune {

/// Bandwidths, arithmetic rates, copies and launch costs, under the names of profiler/analysis/floor.hpp.
Limits measure_gpu_limits(runtime::CudaBackend& backend, GpuClock& clock, const DeviceInfo& gpu);

}  // namespace gtune
