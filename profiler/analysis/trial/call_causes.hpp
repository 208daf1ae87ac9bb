#pragma once

#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

/// What a GPU's trial loses outside its kernels. A trace, if there is one, gives the numbers; the
/// configuration, the work and the limits do otherwise. Siblings confirm or overrule each estimate.
[[nodiscard]] std::vector<Finding> call_causes(const Siblings& siblings);

}  // namespace gtune
