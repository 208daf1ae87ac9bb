#pragma once

#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

/// The findings for the time that a GPU trial spends outside its kernels. The rules in call/rules.hpp give
/// the estimates, and the trial's siblings confirm or overrule them.
[[nodiscard]] std::vector<Finding> call_causes(const Siblings& siblings);

/// The findings for a GPU trial's kernels, with the times of the whole call. If a sibling's kernel is faster,
/// a finding always says so. Only a trial on GPU memory can get `at-limit`.
[[nodiscard]] std::vector<Finding> kernel_causes(const Siblings& siblings);

}  // namespace gtune
