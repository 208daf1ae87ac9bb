#pragma once

#include "kernels/common/cpu_version.hpp"
#include "kernels/reduce/problem.hpp"

namespace gtune::reduce {

/// Neither member changes a result's bits.
struct CpuConfig {
  int threads = 1;
  InstructionSet instructions = usable_instruction_sets().back();
};

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config);

}  // namespace gtune::reduce
