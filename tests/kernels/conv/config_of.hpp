#pragma once

#include "kernels/conv/family.hpp"

namespace gtune::conv {

/// The configuration that a sweep stores for this tuning.
inline Config config_of(const Tuning& tuning) {
  static const Space kSpace = gpu_space(
      {"conv", {16, 16}, ElementType::kF32, 1, {{"filter", "3x3"}, {"border", "zero"}}}, smallest_gpu());
  return without_unused(parameters().values_of(tuning), kSpace);
}

}  // namespace gtune::conv
