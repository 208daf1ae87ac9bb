#pragma once

#include <string>
#include <vector>

#include "db/records/trace.hpp"

namespace gtune {

/// The heaviest launch shape of each kernel that has one of these names, or else has it as a part of its
/// name. Throws InputError if a name fits none.
[[nodiscard]] std::vector<KernelToCount> kernels_named(const Trace& trace,
                                                       const std::vector<std::string>& names);

/// Runs `command` once more, quietly. It reads the hardware counters of one launch of each kernel, and
/// samples another. A kernel with source lines that is launched only once costs a further run for its
/// samples. Each that was counted comes back in their order. `unavailable` says why any is missing.
[[nodiscard]] CounterReport count_kernels(const std::vector<std::string>& command,
                                          const std::vector<KernelToCount>& kernels,
                                          const std::vector<std::string>& environment = {});

}  // namespace gtune
