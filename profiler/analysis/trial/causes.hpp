#pragma once

#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

/// What a GPU's trial loses outside its kernels. A trace, if there is one, gives the numbers; the
/// configuration, the work and the limits do otherwise. Siblings confirm or overrule each estimate.
[[nodiscard]] std::vector<Finding> call_causes(const Siblings& siblings);

/// What a GPU's trial loses in its kernels, with times that are the whole call's. A trial that a sibling's
/// kernel beats always gets a finding that says so. Only a trial on the GPU's memory can get `at-limit`.
[[nodiscard]] std::vector<Finding> kernel_causes(const Siblings& siblings);

}  // namespace gtune
