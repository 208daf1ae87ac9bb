#pragma once

#include "kernels/family.hpp"

namespace gtune::smooth {

const Family& family();
const Interface& interface();

/// The test data of a workload. For floating-point pixels it reaches both ends of the type's range.
std::vector<Pattern> patterns_for(const Workload& workload);

}  // namespace gtune::smooth
