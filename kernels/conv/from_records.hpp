// The tuner's named values as the plain structs that the kernels take, and back.
#pragma once

#include "kernels/conv/filter_setting.hpp"
#include "kernels/conv/tuning.hpp"

namespace gtune::conv {

constexpr auto names_of(Variant /*tag*/) {
  return names("constant", "global", "shared", "shared_tile", "register_tile", "separable", "fft");
}

Problem problem_of(const Workload& workload);
Tuning tuning_of(const Config& config);
Config config_of(const Tuning& tuning);

/// As C++ initialises it.
std::string initialiser_of(const Tuning& tuning);

}  // namespace gtune::conv
