// What the commands do for a spec that they need not do for a built-in family.
#pragma once

#include "tuner/cli/invocation.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/sweep/options.hpp"

namespace gtune {

/// If the command names a spec file, or a family that was swept from one, this reads it and puts the family's
/// name in the flags. Throws InputError.
void load_spec(Invocation& invocation);

/// GPU 0 unless --gpu names another. Throws NoDeviceError, and InputError for --cpu.
OpenDevice open_gpu_for_spec(const Invocation& invocation);

/// Gives a large space a budget if it has none, and returns a note that says so. Throws InputError if it
/// cannot be listed.
std::optional<std::string> settle_budget(const spec::SpecFamily& family, const DeviceInfo& gpu,
                                         SweepOptions& options);

/// Enough for the compilers that the default configuration and the reference leave idle.
std::vector<Config> sure_to_be_tried(const spec::SpecFamily& family, const DeviceInfo& gpu,
                                     const SweepOptions& options);

/// Compiles the default configuration and the reference, with nvcc if NVRTC will not. If neither will, it
/// prints the log and throws InputError, as it does for any other fault that all trials would share.
/// Idle compilers take on the configurations in `meanwhile`.
void settle_compiler(spec::SpecFamily& family, const DeviceInfo& gpu, const std::vector<Workload>& workloads,
                     Compiler& compiler, const std::vector<Config>& meanwhile = {});

}  // namespace gtune
