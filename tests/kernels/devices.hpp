// Devices as their drivers describe them.
#pragma once

#include "db/records/device.hpp"

namespace gtune::example {

inline DeviceInfo h100() {
  return {DeviceKind::kGpu, "H100", 132, std::int64_t{80} << 30, 90, 50 << 20, 227 << 10};
}
inline DeviceInfo t4() { return {DeviceKind::kGpu, "T4", 40, std::int64_t{16} << 30, 75, 4 << 20, 64 << 10}; }
inline DeviceInfo cpu() { return {DeviceKind::kCpu, "two cores", 2}; }

}  // namespace gtune::example
