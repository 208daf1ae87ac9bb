#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "profiler/capture/clocks.hpp"

namespace gtune {

/// The processes of the profiled program.
struct OwnProcesses {
  std::set<std::int64_t> pids;
  std::size_t cuda_users = 0;  ///< How many of them started CUDA.
};

/// Whether this is a warning that GpuSharing gave.
[[nodiscard]] bool is_sharing_warning(const std::string& warning);

/// Finds out whether another process ran on a GPU beside the profiled program. NVML's process ids are the
/// host's, so in a container they need not be the program's, and a container may hide other processes
/// altogether. A process that only holds a context disturbs nothing.
class GpuSharing {
 public:
  explicit GpuSharing(const GpuMonitor& monitor) : monitor_{monitor} {}

  /// Call this often while the program runs, starting before the program has a context.
  void sample();

  /// Call once the program has ended. Returns a warning if the GPU was shared. If the GPU was busy before
  /// the program's first work and no other process is listed, this watches it for up to 1.3 s more.
  [[nodiscard]] std::optional<std::string> warning(const OwnProcesses& own, const std::string& gpu_name);

 private:
  void sample_activity();
  [[nodiscard]] std::set<std::int64_t> identified_others(const OwnProcesses& own) const;
  [[nodiscard]] bool stays_busy() const;

  const GpuMonitor& monitor_;
  std::optional<int> first_utilization_percent_;
  std::set<std::int64_t> listed_;
  std::size_t most_listed_ = 0;
  std::set<std::int64_t> active_;
  bool knows_activity_ = false;
  std::chrono::system_clock::time_point activity_read_at_ = std::chrono::system_clock::now();
};

}  // namespace gtune
