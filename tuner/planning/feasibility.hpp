// What a device and its host can do of a sweep.
#pragma once

#include "tuner/devices/devices.hpp"

namespace gtune {

/// Refuses a workload if the host has too little memory for its reference and its batch.
void require_room(const Family& family, const Workload& workload, bool batch_on_host);

/// Refuses, before anything is stored, a sweep that this device and host could not carry out.
void require_feasible(const Family& family, const SweepOptions& options, const OpenDevice& open);

/// What the user should know before the sweep starts, such as flags that have no effect on this device.
std::vector<std::string> opening_notes(const Family& family, const SweepOptions& options,
                                       const OpenDevice& open);

}  // namespace gtune
