// What a sweep covers where the user has not said.
#pragma once

#include "tuner/frontends/user_family.hpp"
#include "tuner/sweep/options.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {

/// The values of `--set`. Settings change the result, and overrides only the way to compute it.
struct Assignments {
  std::map<std::string, std::vector<Value>> settings;
  Overrides overrides;
};

/// Like `combine`, with the defaults that depend on other settings.
std::vector<Workload> workloads_of(const Family& family, const WorkloadAxes& axes);

/// Takes what `axes` leaves empty from the family's description. Throws InputError.
std::vector<Workload> workloads_to_sweep(const Family& family, WorkloadAxes axes, bool has_user_input);

/// Prepares a user's family for the GPU, and gives a large space a budget if it has none. Returns a note on
/// that budget. Throws InputError.
std::optional<std::string> prepare_sweep(UserFamily& family, const DeviceInfo& gpu, SweepOptions& options,
                                         Compiler& compiler, const Notify& notify);

}  // namespace gtune
