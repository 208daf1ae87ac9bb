#pragma once

#include <string>
#include <vector>

#include "db/records/launch.hpp"
#include "db/records/trace.hpp"

namespace gtune {

/// Runs `command` once more, quietly, and reads the hardware counters of one warmed-up launch of each of
/// `kernels`, which are told apart by name, grid and block. Each that was counted comes back in their order,
/// with its label's name and launch. `unavailable` says why any is missing.
[[nodiscard]] CounterReport count_kernels(const std::vector<std::string>& command,
                                          const std::vector<EventLabel>& kernels);

}  // namespace gtune
