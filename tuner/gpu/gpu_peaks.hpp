#pragma once

#include "tuner/gpu/gpu_clock.hpp"

namespace gtune {

/// Measures peak bandwidths, arithmetic rates, copies and launch costs, under the names in
/// profiler/analysis/roofline.hpp.
Peaks measure_gpu_peaks(runtime::CudaBackend& backend, GpuClock& clock, const DeviceInfo& gpu);

}  // namespace gtune
