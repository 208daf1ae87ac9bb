#pragma once

#include "db/records/device.hpp"
#include "kernels/histogram/enqueue.hpp"
#include "kernels/space.hpp"

namespace gtune::histogram {

constexpr auto names_of(Variant /*tag*/) {
  return names("global_atomics", "block_table", "warp_tables", "lane_tables");
}

Space gpu_space();
Space cpu_space(const Workload& workload, const DeviceInfo& cpu);

/// Throws InputError if it names no variant.
Tuning tuning_of(const Config& config);

}  // namespace gtune::histogram
