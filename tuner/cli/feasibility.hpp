// What a device and its host can do of a sweep.
#pragma once

#include "kernels/family.hpp"
#include "tuner/sweep/options.hpp"

namespace gtune {

/// Stands in for a GPU where there is none to ask: an H100's size, with the architecture's shared memory.
DeviceInfo nominal_gpu(int compute_capability);

/// The flags that were given but mean nothing here, such as --memory on the CPU.
std::vector<std::string> without_effect(const Family& family, const SweepOptions& options,
                                        const DeviceInfo& device);

/// Refuses a workload for whose reference and batch the host has too little memory.
void require_room(const Family& family, const Workload& workload, bool batch_on_host);

/// Refuses, before anything is stored, a sweep that this device and host could not carry out.
void require_feasible(const Family& family, const SweepOptions& options, const DeviceInfo& device);

}  // namespace gtune
