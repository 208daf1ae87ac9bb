#pragma once

#include <cstddef>

#include "kernels/common/instruction_sets.hpp"
#include "kernels/runtime/pixel.hpp"

namespace gtune::add {

struct CpuConfig {
  int threads = 1;
  bool past_cache = false;  ///< Ignored without AVX2.
  InstructionSet instructions = usable_instruction_sets().back();
};

void add_on_cpu(ElementType pixel, const CpuConfig& config, const std::byte* a, const std::byte* b,
                std::byte* c, std::size_t count);

}  // namespace gtune::add
