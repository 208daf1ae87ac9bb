// The parameters of reduce, and the configurations that a sweep tries.
#pragma once

#include "kernels/built_in_family.hpp"
#include "kernels/reduce/from_records.hpp"

namespace gtune::reduce {

constexpr auto names_of(Variant /*tag*/) {
  return names("tree", "second_kernel", "last_block", "atomics", "collector", "groups");
}

const ParameterTable<Tuning>& parameters();

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

}  // namespace gtune::reduce
