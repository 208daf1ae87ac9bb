#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/enum_names.hpp"

namespace gtune {

enum class Activity : std::uint8_t {
  kUpload,
  kDownload,
  kKernel,
  kDeviceCopy,  ///< A copy or fill within the GPU; counts as compute.
  kMigrationUp,
  kMigrationDown,
  kPageFault,  ///< The GPU serving a group of faults.
  kApiCall,
  kHostCopy,  ///< The host moving the caller's data: staging, or touching managed pages.
  kOverhead,  ///< The tracer's own work.
  kRange,     ///< What a program marked through NVTX.
};
constexpr auto names_of(Activity /*tag*/) {
  return names("upload", "download", "kernel", "device-copy", "migration-up", "migration-down", "page-fault",
               "api-call", "host-copy", "overhead", "range");
}

/// Times count from the start of the traced call.
struct TraceEvent {
  Activity activity = Activity::kKernel;
  std::string name;
  double start_us = 0;
  double end_us = 0;
  std::int64_t bytes = 0;
  std::optional<std::int64_t> stream;
  std::int64_t correlation = 0;  ///< Ties work on the GPU to the call that asked for it; 0 if none.
};

/// The timeline of one call.
struct Trace {
  double duration_us = 0;
  std::vector<TraceEvent> events;  ///< By start time.
  std::int64_t lost_records = 0;   ///< Dropped or unfinished; above 0 the trace is incomplete.
  bool transfers_hidden = false;   ///< Data moved without a record, as with mapped memory.
};

/// Where a traced call's time went. The six parts sum to `total_us`. What could not be measured is absent.
struct Split {
  double total_us = 0;
  std::optional<double> upload_us;  ///< Only an upload is active.
  double compute_us = 0;
  std::optional<double> download_us;
  std::optional<double> overlapped_us;  ///< Two or more of these are active.
  double host_us = 0;                   ///< The GPU is idle during a CUDA call or a host copy.
  double idle_us = 0;

  std::optional<double> upload_busy_us;  ///< Each engine's busy time, overlapped or not.
  double compute_busy_us = 0;
  std::optional<double> download_busy_us;
};

}  // namespace gtune
