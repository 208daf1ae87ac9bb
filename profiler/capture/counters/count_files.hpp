// How gtune and libgtune-count.so talk: through two text files in a folder that gtune makes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "db/records/launch.hpp"

namespace gtune {

constexpr const char* kCountFolderVariable = "GTUNE_COUNT_FOLDER";

/// What one process found for one launch.
struct LaunchCount {
  std::size_t kernel = 0;  ///< Into the wanted kernels.
  bool warm = false;       ///< The process had launched it before.
  Counters values;
  std::string failure;  ///< Why there are no values.
};

/// The kernels to count, by name, grid and block. Writing throws std::runtime_error.
void write_wanted_kernels(const std::string& folder, const std::vector<KernelCounters>& kernels);
[[nodiscard]] std::vector<KernelCounters> read_wanted_kernels(const std::string& folder);

/// Several processes may append at once. A line that a killed one left unfinished is not read.
void append_count(const std::string& folder, const LaunchCount& count);
[[nodiscard]] std::vector<LaunchCount> read_counts(const std::string& folder);

}  // namespace gtune
