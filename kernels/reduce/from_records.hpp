// The settings of reduce, and the problem that a workload describes with them.
#pragma once

#include "kernels/elements.hpp"
#include "kernels/reduce/tuning.hpp"
#include "kernels/setting.hpp"

namespace gtune::reduce {

constexpr auto names_of(Op /*tag*/) { return names("sum", "min", "max"); }

std::vector<Setting> op_settings();
Problem problem_of(const Workload& workload);
bool is_deterministic(const Workload& workload);
ElementType result_type(const Workload& workload);

}  // namespace gtune::reduce
