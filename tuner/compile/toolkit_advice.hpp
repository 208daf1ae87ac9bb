// Which CUDA toolkit a GPU or a driver needs. CUDA's versions are numbers such as 13000.
#pragma once

#include <string>

namespace gtune {

inline constexpr const char* kBuildWithCuda12 =
    "use a gtune that was built with CUDA 12.8 or 12.9, as scripts/run does on such a machine";

/// For a GPU that the installed toolkit cannot compile for.
inline std::string advice_for_gpu(int compute_capability) {
  if (compute_capability < 70) return "the built-in families need sm_70 or later";
  if (compute_capability < 75)
    return std::string{"CUDA 13 dropped the GPUs before sm_75, so "} + kBuildWithCuda12;
  return "build gtune with a newer CUDA toolkit";
}

/// For a driver that runs only an older CUDA than gtune was built with.
inline std::string advice_for_driver(int drivers_cuda) {
  if (drivers_cuda < 12000)
    return "update the driver: CUDA 12.8 and 12.9 need 525 or later, and CUDA 13 needs 580";
  return std::string{"update the driver to 580 or later, or "} + kBuildWithCuda12;
}

}  // namespace gtune
