#pragma once

#include <vector>

#include "db/records/run.hpp"
#include "kernels/family.hpp"
#include "kernels/runtime/nearness.hpp"

namespace gtune {

/// Winners may come from a file that someone edited, or from a gtune with other kernels. This tells whether
/// the workload and the configuration are ones that the family has.
bool is_runnable(const Family& family, const Winner& winner);

/// The winner for ordinary host memory that lies nearest to this work, by an exported Plan's rule; failing
/// that, the nearest winner on the GPU. Null if none can do the work.
const Winner* nearest_winner(const Family& family, const std::vector<Winner>& winners,
                             const Workload& workload, const DeviceInfo& device);

/// By the rule that exported code follows too.
runtime::Distance distance_to(const Family& family, const Winner& winner, const Workload& workload,
                              const DeviceInfo& device);

}  // namespace gtune
