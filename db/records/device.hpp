#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <tuple>

#include "common/enum_names.hpp"
#include "common/hash.hpp"

namespace gtune {

enum class DeviceKind : std::uint8_t { kGpu, kCpu };
constexpr auto names_of(DeviceKind /*tag*/) { return names("gpu", "cpu"); }

/// A GPU or a processor as the driver describes it.
struct DeviceInfo {
  DeviceKind kind = DeviceKind::kCpu;
  std::string name;
  int processors = 0;             ///< Multiprocessors, or the CPU threads that gtune may use.
  std::int64_t memory_bytes = 0;  ///< 0 for a CPU.
  int compute_capability = 0;     ///< 90 for sm_90; 0 for a CPU.
  std::int64_t l2_bytes = 0;
  std::int64_t shared_bytes_per_block = 0;  ///< The maximum after opting in; 0 for a CPU.
  std::string driver;
  std::string uuid;  ///< Provenance only: results carry over between GPUs of one model.
  std::string host;  ///< The host's processor and interconnect, on which end-to-end times depend.

  bool operator==(const DeviceInfo&) const = default;
};

/// A GPU's approximate memory size, for telling models apart. The driver leaves its own reserve out of the
/// total, so GPUs of one model report sizes that differ by a few MiB.
struct NominalMemory {
  static constexpr std::int64_t kOnePartIn = 32;
  std::int64_t bytes = 0;

  std::weak_ordering operator<=>(const NominalMemory& other) const {
    const bool is_alike = std::abs(bytes - other.bytes) <= std::max(bytes, other.bytes) / kOnePartIn;
    return is_alike ? std::weak_ordering::equivalent : std::weak_ordering{bytes <=> other.bytes};
  }
  bool operator==(const NominalMemory& other) const { return std::is_eq(*this <=> other); }
};

/// Each GPU model has winners of its own.
using Model = std::tuple<DeviceKind, std::string, int, NominalMemory>;
inline Model model_key(const DeviceInfo& device) {
  return {device.kind, device.name, device.processors, {device.memory_bytes}};
}

/// The end of DeviceInfo::host for a GPU that has no memory of its own.
inline constexpr const char* kSharedMemoryLink = "shared memory";

/// A GPU's measured peaks by name. A name ends in its unit, as in `memory_gbps` or `launch_in_graph_us`.
using Peaks = std::map<std::string, double>;

/// Identifies a machine without revealing `identity`, such as a GPU's UUID. The tag of a tag is the same tag,
/// so a tag can replace the UUID in a DeviceInfo. Empty for an unknown machine.
inline std::string machine_tag(const std::string& identity) {
  if (identity.empty() || identity.starts_with("m-")) return identity;
  return "m-" + hash_text("gtune machine " + identity).substr(0, 12);
}

}  // namespace gtune
