// How much the time of unchanged code varies between runs. The samples of one run do not show this.
#pragma once

#include <algorithm>
#include <array>

#include "db/records/device.hpp"
#include "db/records/run.hpp"

namespace gtune {

/// What a time depends on, from the steadiest to the least steady.
enum class NoiseSource : std::uint8_t { kGpu, kTransfer, kHost, kAnyHostOfItsType };

inline NoiseSource noise_on_one_machine(const DeviceTrial& timed) {
  if (timed.device.kind == DeviceKind::kCpu) return NoiseSource::kHost;
  const CallerMemory memory = caller_memory(memory_mode(timed.trial.config));
  if (memory == CallerMemory::kDevice) return NoiseSource::kGpu;
  return memory == CallerMemory::kPinned ? NoiseSource::kTransfer : NoiseSource::kHost;
}

/// A machine with no name counts as a different machine.
inline NoiseSource noise_between(const DeviceTrial& earlier, const DeviceInfo& later) {
  const NoiseSource own = noise_on_one_machine(earlier);
  const bool same_machine =
      !later.uuid.empty() && machine_tag(earlier.device.uuid) == machine_tag(later.uuid);
  return own == NoiseSource::kGpu || same_machine ? own : NoiseSource::kAnyHostOfItsType;
}

/// On H100s, calls of 2 to 9 us moved by 0.2 to 0.7 us between processes, pinned ones by 7% and staged ones
/// by 20%. Between machines of one type, times end to end moved by 70%.
inline double run_to_run_us(double time_us, NoiseSource source) {
  constexpr std::array kShares{0.03, 0.1, 0.2, 0.7};
  return std::max(kShares.at(static_cast<std::size_t>(source)) * time_us,
                  std::clamp(0.1 * time_us, 0.3, 0.7));
}

}  // namespace gtune
