#pragma once

#include "tuner/gpu/card_clock.hpp"

namespace gtune {

/// Bandwidths, arithmetic rates, copies and launch costs, under the names of profiler/analysis/floor.hpp.
Limits measure_card_limits(runtime::CudaBackend& backend, CardClock& clock, const DeviceInfo& card);

}  // namespace gtune
