// What slowed a round of a check, and by how much it can have.
#pragma once

#include "tuner/check/verdict.hpp"

namespace gtune {

struct Disturbance {
  std::string cause;
  double factor = 1;   ///< It can stretch a call by this much. Infinite if nothing bounds it.
  double wait_us = 0;  ///< And add this, in other programs' time slices.
};

/// Throttling, lower clocks, or another user. `round` is one of `rounds`.
std::optional<Disturbance> gpu_disturbance(const Winner& committed, const CheckRound& round,
                                           const std::vector<CheckRound>& rounds);

/// Other programs on the CPU, apart from what they do to its caches and to a core's other thread.
std::optional<Disturbance> load_disturbance(const Winner& committed, const CheckRound& round,
                                            const std::vector<CheckRound>& rounds);

}  // namespace gtune
