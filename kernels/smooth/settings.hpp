// The settings of smooth, and the problem that a workload describes with them.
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

inline Problem problem_of(const Workload& workload) {
  const auto chosen = workload.settings.find("arithmetic");
  const bool as_matlab = chosen != workload.settings.end() && chosen->second == Value{"matlab"};
  return {arithmetic_of(workload.precision, as_matlab), static_cast<int>(workload.size.width()),
          static_cast<int>(workload.size.height()),
          static_cast<int>(integer_or(workload.settings, "rounds", 0))};
}

}  // namespace gtune::smooth
