// Decides which winners a failed trial invalidates.
#pragma once

#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// True for a wrong result or a crash, unless the cause is transient, such as a lack of memory.
bool is_failure(const Trial& trial);

/// Whether `config` runs the code that failed. A kernel that fails in GPU memory fails in every memory mode.
bool shares_the_fault(const Config& config, const Trial& failure);

/// Whether the winner's configuration failed later, on the same GPU model and workload.
bool refutes(const DeviceTrial& failure, const Winner& winner);

void erase_refuted(std::vector<Winner>& winners, const std::vector<DeviceTrial>& failures);

/// Adds to a winner's size checks each size at which this version of the kernel failed, on any GPU.
void note_failed_sizes(Trial& winner, const Config& kernel, const std::vector<DeviceTrial>& failures);

}  // namespace gtune
