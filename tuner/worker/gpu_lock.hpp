#pragma once

#include <cstdlib>
#include <memory>

#include "common/channel.hpp"
#include "db/records/device.hpp"

namespace gtune {

/// For runs whose times do not matter. gtune then neither waits for a GPU nor flags trials that other
/// programs disturbed.
inline bool may_share_gpu() {
  const char* value = std::getenv("GTUNE_SHARE_CARD");
  return value != nullptr && std::string_view{value} == "1";
}

/// Prevents other sweeps and checks on this machine, of any user, from timing on a GPU. The lock is released
/// when the process ends.
class GpuLock {
 public:
  /// Waits for the lock, and prints a message if it must wait. Does nothing for the CPU.
  explicit GpuLock(const DeviceInfo& device);

 private:
  std::unique_ptr<Channel> socket_;
};

}  // namespace gtune
