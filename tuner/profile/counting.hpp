#pragma once

#include <string>
#include <vector>

#include "db/records/launch.hpp"

namespace gtune {

/// Runs `command` once more, quietly. It reads the hardware counters of one launch of each kernel, and
/// samples another. A kernel with source lines that is launched only once costs a further run for its
/// samples. Each that was counted comes back in their order. `unavailable` says why any is missing.
[[nodiscard]] CounterReport count_kernels(const std::vector<std::string>& command,
                                          const std::vector<KernelToCount>& kernels,
                                          const std::vector<std::string>& environment = {});

}  // namespace gtune
