#pragma once

#include "kernels/setting.hpp"
#include "kernels/smooth/problem.hpp"

namespace gtune::smooth {

inline std::vector<Setting> round_settings() {
  return {{"rounds", "how often the filter is applied", 10, {}, 0, kMaxRounds},
          {"arithmetic",
           "how u8 is averaged: (sum + 2) / 5, or as MATLAB's uint8 does",
           "rounded",
           {"rounded", "matlab"},
           0,
           0,
           ElementType::kU8}};
}

}  // namespace gtune::smooth
