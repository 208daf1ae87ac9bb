#pragma once

#include <vector>

#include "db/records/workload.hpp"

namespace gtune::reduce {

/// The configurations that can do the workload, of those whose kernels are compiled for the harness. Their
/// blocks are small, so that small images have many pieces.
std::vector<Config> cases_for(const Workload& workload);

}  // namespace gtune::reduce
