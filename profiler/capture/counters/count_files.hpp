// How gtune and libgtune-count.so talk: through files in a folder that gtune makes.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "db/records/launch.hpp"
#include "profiler/capture/code/machine_code.hpp"

namespace gtune {

constexpr const char* kCountFolderVariable = "GTUNE_COUNT_FOLDER";

/// A kernel is told apart by its name, grid and block.
struct WantedKernel {
  std::string name;
  LaunchShape launch;
  double time_us = 0;
  /// Which of a process's launches, from 1; 0 for none. The hardware cannot count and sample at once.
  std::int64_t counted_launch = 0;
  std::int64_t sampled_launch = 0;
};

/// What one process found for one launch.
struct LaunchCount {
  std::size_t kernel = 0;  ///< Into the wanted kernels.
  Counters values;
  std::string failure;  ///< Why there are neither values nor samples.
  std::vector<PcSamples> samples;
};

/// Writing throws std::runtime_error.
void write_wanted_kernels(const std::string& folder, const std::vector<WantedKernel>& kernels);
[[nodiscard]] std::vector<WantedKernel> read_wanted_kernels(const std::string& folder);

/// Does nothing if another process has written it.
void write_cubin(const std::string& folder, std::uint64_t checksum, std::string_view cubin);
[[nodiscard]] std::string path_of_cubin(const std::string& folder, std::uint64_t checksum);

/// Several processes may append at once. A line that a killed one left unfinished is not read.
void append_count(const std::string& folder, const LaunchCount& count);
[[nodiscard]] std::vector<LaunchCount> read_counts(const std::string& folder);

}  // namespace gtune
