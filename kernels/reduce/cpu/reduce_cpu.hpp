#pragma once

#include "kernels/common/instruction_sets.hpp"
#include "kernels/reduce/problem.hpp"

namespace gtune::reduce {

/// Neither member changes a result's bits.
struct CpuConfig {
  int threads = 1;
  InstructionSet instructions = usable_instruction_sets().back();
};

void reduce_on_cpu(const Problem& problem, const CpuConfig& config, const std::byte* in, std::byte* out,
                   std::int64_t images);

}  // namespace gtune::reduce
