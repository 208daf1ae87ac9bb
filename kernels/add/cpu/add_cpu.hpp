#pragma once

#include "kernels/add/enqueue.hpp"
#include "kernels/common/cpu_version.hpp"

namespace gtune::add {

struct CpuConfig {
  int threads = 1;
  bool past_cache = false;  ///< Ignored without AVX2.
  InstructionSet instructions = usable_instruction_sets().back();
};

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config);

}  // namespace gtune::add
