#pragma once

#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

/// What a card's trial loses in its kernels, with times that are the whole call's. A trial that a sibling's
/// kernel beats always gets a finding that says so. Only a trial on the card's memory can get `at-limit`.
[[nodiscard]] std::vector<Finding> kernel_causes(const Siblings& siblings);

}  // namespace gtune
