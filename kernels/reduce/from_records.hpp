// The tuner's named values as the plain structs that the kernels and the CPU version take.
#pragma once

#include "kernels/elements.hpp"
#include "kernels/reduce/tuning.hpp"
#include "kernels/setting.hpp"

namespace gtune::reduce {

constexpr auto names_of(Op /*tag*/) { return names("sum", "min", "max"); }
constexpr auto names_of(Variant /*tag*/) {
  return names("tree", "second_kernel", "last_block", "atomics", "collector", "groups");
}

std::vector<Setting> op_settings();
Problem problem_of(const Workload& workload);
bool is_deterministic(const Workload& workload);
ElementType result_type(const Workload& workload);

Tuning tuning_of(const Config& config);

}  // namespace gtune::reduce
