#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "db/records/launch.hpp"
#include "db/records/trace.hpp"

namespace gtune {

/// One CUPTI record as a plain value. The stamps are as CUPTI gave them, so they may be missing (0) or
/// skewed.
struct ActivityRecord {
  Activity activity = Activity::kKernel;
  std::string name;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t bytes = 0;
  std::optional<std::int64_t> stream;
  std::int64_t correlation = 0;      ///< Increases with each API call. GPU work has its launch's. 0 if none.
  std::optional<std::uint32_t> gpu;  ///< CUDA's device ordinal.
  std::optional<std::uint32_t> thread;  ///< Set only for overhead records.
  std::optional<LaunchShape> launch;
  std::optional<std::uint32_t> fill_value;
};

/// Records in no particular order.
struct ActivityRecords {
  std::vector<ActivityRecord> records;
  std::int64_t lost_records = 0;
};

constexpr bool is_paging(Activity activity) {
  return activity == Activity::kMigrationUp || activity == Activity::kMigrationDown ||
         activity == Activity::kPageFault;
}

}  // namespace gtune
