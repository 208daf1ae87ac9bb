#pragma once

#include <cstdlib>
#include <memory>

#include "common/channel.hpp"
#include "db/records/device.hpp"

namespace gtune {

/// For runs whose times do not matter. gtune then neither waits for a GPU nor marks other programs' load.
inline bool may_share_gpu() {
  const char* value = std::getenv("GTUNE_SHARE_CARD");
  return value != nullptr && std::string_view{value} == "1";
}

/// Keeps other sweeps and checks on this machine, of any user, from timing on a GPU. It ends with the
/// process.
class GpuLock {
 public:
  /// Waits for its turn, and says so. For the CPU it does nothing.
  explicit GpuLock(const DeviceInfo& device);

 private:
  std::unique_ptr<Channel> socket_;
};

}  // namespace gtune
