// The least time that a card's measured limits allow.
#pragma once

#include <optional>
#include <string>

#include "db/records/device.hpp"
#include "db/records/trial.hpp"

namespace gtune {

namespace limit {

constexpr const char* kMemory = "memory_gbps";  ///< Bytes read plus bytes written, as for L2.
constexpr const char* kRead = "memory_read_gbps";
constexpr const char* kL2 = "l2_gbps";
constexpr const char* kUpload = "upload_gbps";
constexpr const char* kDownload = "download_gbps";
constexpr const char* kBothWays = "both_ways_gbps";
constexpr const char* kLaunchInGraph = "launch_in_graph_us";  ///< Of an empty kernel, as are the next two.
constexpr const char* kLaunchQueued = "launch_queued_us";
constexpr const char* kLaunchAndWait = "launch_and_wait_us";
/// Billions of multiply-adds a second. u8 is computed in the halves' units.
std::string arithmetic(Precision precision);

}  // namespace limit

struct Floor {
  double time_us = 0;
  std::string resource;  ///< "memory", "L2", "arithmetic" or "host link".
};

/// Absent for a device without limits, such as the CPU.
std::optional<Floor> floor_of(const Trial& trial, const DeviceInfo& device, const Limits& limits);

}  // namespace gtune
