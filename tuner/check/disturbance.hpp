// What slowed a round of a check, and by how much it can have.
#pragma once

#include "tuner/check/verdict.hpp"

namespace gtune {

struct Disturbance {
  std::string cause;
  double factor = 1;   ///< The most that it can slow a call. Infinite if there is no bound.
  double wait_us = 0;  ///< The most that other programs' time slices can add to a call.
};

/// Throttling, lower clocks, or another user. `round` is one of `rounds`.
std::optional<Disturbance> gpu_disturbance(const Winner& committed, const CheckRound& round,
                                           const std::vector<CheckRound>& rounds);

/// Other programs on the CPU, apart from what they do to its caches and to a core's other thread.
std::optional<Disturbance> load_disturbance(const Winner& committed, const CheckRound& round,
                                            const std::vector<CheckRound>& rounds);

}  // namespace gtune
