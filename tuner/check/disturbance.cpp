#include "tuner/check/disturbance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "profiler/analysis/roofline.hpp"

namespace gtune {
namespace {

constexpr double kShortestGpuSliceUs = 1000;
/// Of the clocks at which the winner was timed, and of the best rate that a probe reached in any round.
constexpr double kLeastClockShare = 0.97;
constexpr double kLeastRateShare = 0.95;
constexpr double kLeastCoreShare = 0.9;

/// A longer sample may have lost a time slice. Beside one busy process, calls on two threads lost one each,
/// in 22 rounds of 24, and took up to 150 times as long.
constexpr double kShorterThanATimeSliceUs = 2000;
constexpr double kCoreSliceUs = 10'000;
/// Threads can lose a slice wherever they wait for each other.
constexpr double kMostMeetingsInACall = 16;

std::optional<double> limit_in(const CheckRound& round, const std::string& name) {
  const auto found = round.peaks.find(name);
  return found == round.peaks.end() ? std::nullopt : std::optional{found->second};
}

std::optional<Disturbance> lower_clocks(const Conditions& now, const Conditions& then) {
  double ratio = 1;
  std::string cause;
  for (const auto clock : {&Conditions::sm_clock_mhz, &Conditions::memory_clock_mhz}) {
    const int now_mhz = (now.*clock).value_or(0);
    const int then_mhz = (then.*clock).value_or(0);
    if (!(now.*clock) || then_mhz <= ratio * now_mhz) continue;
    ratio = static_cast<double>(then_mhz) / now_mhz;
    cause = fmt::format("a clock of the GPU ran at {} MHz, against {} then", now_mhz, then_mhz);
  }
  const std::string throttling = now.throttling.value_or("");
  if (throttling.empty() || now.throttling == then.throttling)
    return ratio * kLeastClockShare > 1 ? std::optional{Disturbance{cause, ratio}} : std::nullopt;
  // The clocks are read at one moment. A power cap moves them in small steps; the other causes can halve
  // them.
  const double unseen = !now.sm_clock_mhz || !then.sm_clock_mhz ? 4 : throttling == "power-cap" ? 1.1 : 2;
  return Disturbance{fmt::format("the GPU was throttled ({})", throttling), ratio * unseen};
}

std::optional<Disturbance> other_user(const Winner& committed, const CheckRound& round) {
  const double launch_us = limit_in(round, peak::kLaunchAndWait).value_or(0);
  if (launch_us <= kSharedGpuLaunchUs) return std::nullopt;
  // A call end to end may wait for the GPU any number of times.
  const bool on_gpu = noise_on_one_machine(committed) == NoiseSource::kGpu;
  return Disturbance{fmt::format("the GPU was busy: an empty kernel took {}", format_time(launch_us)),
                     on_gpu ? 1 + launch_us / kShortestGpuSliceUs : HUGE_VAL, 2 * launch_us};
}

std::optional<Disturbance> lower_rates(const CheckRound& round, const std::vector<CheckRound>& rounds) {
  double ratio = 1;
  for (const std::string& rate : {std::string{peak::kMemory}, peak::arithmetic(ElementType::kF32)}) {
    const std::optional<double> own = limit_in(round, rate);
    if (!own) continue;
    for (const CheckRound& other : rounds) ratio = std::max(ratio, limit_in(other, rate).value_or(0) / *own);
  }
  if (ratio * kLeastRateShare <= 1) return std::nullopt;
  return Disturbance{"the GPU's own speed changed between rounds", ratio};
}

}  // namespace

std::optional<Disturbance> gpu_disturbance(const Winner& committed, const CheckRound& round,
                                           const std::vector<CheckRound>& rounds) {
  std::optional<Disturbance> worst = lower_clocks(round.result.conditions, committed.trial.result.conditions);
  // A lower clock shows in the rates too, so the two do not multiply.
  if (const auto rates = lower_rates(round, rounds); rates && (!worst || rates->factor > worst->factor))
    worst = rates;
  std::optional<Disturbance> busy = other_user(committed, round);
  if (busy && worst) busy->factor *= worst->factor;
  return busy ? busy : worst;
}

std::optional<Disturbance> load_disturbance(const Winner& committed, const CheckRound& round,
                                            const std::vector<CheckRound>& rounds) {
  if (round.core_share.value_or(1) >= kLeastCoreShare) return std::nullopt;
  const auto& [device, trial] = committed;
  const auto threads = static_cast<double>(device.kind == DeviceKind::kCpu
                                               ? integer_or(trial.config, "threads", device.processors)
                                               : integer_or(trial.config, "copy_threads", 1));
  // Its threads may all have shared one core.
  Disturbance load{"other programs were using the CPU", std::max(threads, 1.0)};
  const Timing& timing = round.result.timing;
  const auto calls = static_cast<double>(timing.calls_per_sample);
  if (timing.samples_us.empty() || std::ranges::min(timing.samples_us) * calls <= kShorterThanATimeSliceUs)
    return load;
  double share = 1;
  for (const CheckRound& each : rounds) share = std::min(share, each.core_share.value_or(1));
  load.factor /= share;
  load.wait_us = kCoreSliceUs / share * (threads > 1 ? kMostMeetingsInACall : 1 / calls);
  return load;
}

}  // namespace gtune
