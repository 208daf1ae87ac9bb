// How far the time of unchanged work moves between runs, which the samples of one run do not show.
#pragma once

#include <algorithm>

#include "db/records/run.hpp"

namespace gtune {

/// What a time depends on.
enum class NoiseSource : std::uint8_t { kCard, kHost, kAnyHostOfItsType };

/// A winners file does not say which machine it is from, and a CPU has no identity at all.
inline NoiseSource noise_between(const DeviceTrial& earlier, const DeviceInfo& later) {
  const bool on_cards = earlier.device.kind == DeviceKind::kGpu && later.kind == DeviceKind::kGpu;
  if (on_cards && memory_mode(earlier.trial.config) == MemoryMode::kDevice) return NoiseSource::kCard;
  return !later.uuid.empty() && earlier.device.uuid == later.uuid ? NoiseSource::kHost
                                                                  : NoiseSource::kAnyHostOfItsType;
}

/// On H100s, calls of 2 to 9 us moved by 0.2 to 0.7 us between processes, and times host to host by up to 70%
/// between machines of one type.
inline double run_to_run_us(double time_us, NoiseSource source) {
  if (source == NoiseSource::kCard) return std::max(0.03 * time_us, std::clamp(0.1 * time_us, 0.3, 0.7));
  return std::max(0.3, (source == NoiseSource::kHost ? 0.15 : 0.7) * time_us);
}

}  // namespace gtune
