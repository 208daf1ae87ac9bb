#pragma once

#include <optional>
#include <string_view>

namespace gtune {

/// Whether this process may read the GPU's hardware counters; absent if no driver says. Tracing needs no
/// rights.
[[nodiscard]] std::optional<bool> counters_allowed();

/// The same, from the texts of /proc/driver/nvidia/params and /proc/self/status.
[[nodiscard]] std::optional<bool> counters_allowed(std::string_view driver_params,
                                                   std::string_view process_status);

}  // namespace gtune
