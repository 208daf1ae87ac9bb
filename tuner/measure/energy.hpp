// Energy for one call, from a meter that rises in steps.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "tuner/measure/sampling.hpp"

namespace gtune {

struct MeterReading {
  double at_us = 0;  ///< Since the load began.
  double joules = 0;
};

/// The power between two steps of the meter that lie at least `window_us` apart, once the load has settled.
/// Absent until the readings hold two such steps.
std::optional<double> mean_power_w(std::span<const MeterReading> readings, double window_us);

/// Keeps `timer` sampling while another thread reads `meter_j`. Returns nothing if the meter does not
/// advance.
std::optional<double> energy_per_call_j(const Timer& timer,
                                        const std::function<std::optional<double>()>& meter_j,
                                        double window_us);

}  // namespace gtune
