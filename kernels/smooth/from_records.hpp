// The tuner's named values as the plain structs that the kernels and the CPU version take.
#pragma once

#include "db/records/workload.hpp"
#include "kernels/smooth/enqueue.hpp"

namespace gtune::smooth {

constexpr auto names_of(Variant /*tag*/) {
  return names("plain", "shared_tile", "shared_fused", "register_tile", "register_strip", "whole_shared",
               "whole_registers");
}

Problem problem_of(const Workload& workload);
Tuning tuning_of(const Config& config);

}  // namespace gtune::smooth
