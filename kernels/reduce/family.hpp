// What the source files of reduce share.
#pragma once

#include "kernels/built_in_family.hpp"
#include "kernels/reduce/tuning.hpp"

namespace gtune::reduce {

constexpr auto names_of(Op /*tag*/) { return names("sum", "min", "max"); }
constexpr auto names_of(Variant /*tag*/) {
  return names("tree", "second_kernel", "last_block", "atomics", "collector", "groups");
}

const ParameterTable<Tuning>& parameters();

Space gpu_space(const Workload& workload, const DeviceInfo& gpu);
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

Problem problem_of(const Workload& workload);
inline bool is_deterministic(const Workload& workload) {
  return integer_or(workload.settings, "deterministic", 0) != 0;
}

/// Computes pixel by pixel in long double, and rounds once at the end.
void reference(const Problem& problem, std::int64_t images, const std::byte* in, std::byte* out);

/// Noise cannot show one lost pixel among millions, so it comes after patterns that can.
std::vector<Pattern> patterns_for(Op op);

}  // namespace gtune::reduce
