#pragma once

#include <vector>

#include "db/records/run.hpp"
#include "kernels/family.hpp"
#include "kernels/runtime/nearness.hpp"

namespace gtune {

/// Whether the family has the winner's workload and configuration. Winners may come from an edited file, or
/// from a version of gtune with other kernels.
bool is_runnable(const Family& family, const Winner& winner);

/// Returns the winner for pageable host memory that is nearest to this workload, by the rule that an exported
/// Plan uses. If there is none, returns the nearest winner for GPU memory. Null if no winner supports the
/// workload.
const Winner* nearest_winner(const Family& family, const std::vector<Winner>& winners,
                             const Workload& workload, const DeviceInfo& device);

/// Uses the same rule as exported code.
runtime::Distance distance_to(const Family& family, const Winner& winner, const Workload& workload,
                              const DeviceInfo& device);

}  // namespace gtune
