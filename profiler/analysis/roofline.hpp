// Roofline bounds: the shortest times that a GPU's measured peaks allow.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "db/records/device.hpp"
#include "db/records/trial.hpp"

namespace gtune {

namespace peak {

constexpr const char* kMemory = "memory_gbps";  ///< Counts bytes read plus bytes written, as kL2 does.
constexpr const char* kRead = "memory_read_gbps";
constexpr const char* kL2 = "l2_gbps";
constexpr const char* kUpload = "upload_gbps";
constexpr const char* kDownload = "download_gbps";
constexpr const char* kBothWays = "both_ways_gbps";
constexpr const char* kLaunchInGraph = "launch_in_graph_us";  ///< All three launch an empty kernel.
constexpr const char* kLaunchQueued = "launch_queued_us";
constexpr const char* kLaunchAndWait = "launch_and_wait_us";
constexpr const char* kTopClock = "top_clock_mhz";  ///< Of the multiprocessors, as the GPU states it.
constexpr const char* kSharedWithHost = "shared_with_host_bytes";  ///< Only on embedded devices.
/// Billions of multiply-adds a second. u8 is computed in the halves' units.
std::string arithmetic(ElementType precision);
/// The sizes at which a copy and the wait for it are timed.
constexpr std::array<std::size_t, 3> kCopyBytes{4096, 2U << 20U, 32U << 20U};
std::string copy(bool up, bool pageable, std::size_t bytes);

}  // namespace peak

/// Absent if it was not measured.
inline std::optional<double> measured_peak(const Peaks& peaks, const std::string& name) {
  const auto found = peaks.find(name);
  return found != peaks.end() && found->second > 0 ? std::optional{found->second} : std::nullopt;
}

/// The time for so many bytes or operations at a measured rate. Absent if that rate was not measured.
std::optional<double> time_at_peak_us(auto amount, const std::string& rate, const Peaks& peaks) {
  const std::optional<double> billions_per_s = measured_peak(peaks, rate);
  return billions_per_s ? std::optional{static_cast<double>(amount) / *billions_per_s / 1e3} : std::nullopt;
}

inline bool shares_memory(const Peaks& peaks) { return peaks.contains(peak::kSharedWithHost); }

/// The name of the hardware that limits uploads and downloads.
inline const char* carrier_of(const Peaks& peaks) {
  return shares_memory(peaks) ? "copy engine" : "interconnect";
}

/// A launch and its wait take about 10 us on a GPU of one's own, and a time slice on one that is shared.
constexpr double kSharedGpuLaunchUs = 200;

struct RooflineBound {
  double time_us = 0;
  std::string resource;  ///< "memory", "L2", "arithmetic", or the carrier.
};

/// The time of one host copy and the wait for it, interpolated between the measured sizes. Absent if those
/// were not measured.
std::optional<double> copy_time_us(bool up, bool pageable, double bytes, const Peaks& peaks);

/// Raises the transfer peaks to what a trial reached, because a host's transfer rate drifts after it is
/// measured. A trial that uses host memory in place may touch only part of it, so it counts only if it is not
/// much faster.
void raise_to_what_was_reached(Peaks& peaks, const Trial& trial);

/// The shortest possible time, if the call touches all its bytes. Absent for a device without measured peaks,
/// such as the CPU.
std::optional<RooflineBound> roofline_bound_of(const Trial& trial, const DeviceInfo& device,
                                               const Peaks& peaks);

/// Whether this time shows that a call does not do all the work that the bound assumes.
inline bool is_far_below(const RooflineBound& roofline, double time_us) {
  return 2 * time_us < roofline.time_us;
}

/// The bound against which a trial's % of peak is stated, wherever it is shown. Unlike `roofline_bound_of`,
/// it takes data that outgrows L2 to stream through it, as it mostly does, so a trial can exceed 100%. Absent
/// too if the time is far below `roofline_bound_of`, since then the bound does not describe the call.
std::optional<RooflineBound> roofline_bound(const Trial& trial, const DeviceInfo& device, const Peaks& peaks);

/// A peak is measured to within a few percent. A trial that beats its bound by more is not held back by it.
inline bool is_bound_by(const RooflineBound& roofline, double time_us) {
  return roofline.time_us <= 1.1 * time_us;
}

}  // namespace gtune
