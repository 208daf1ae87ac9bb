#include "tuner/check/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "profiler/analysis/roofline.hpp"

namespace gtune {
namespace {

/// What slowed a round of a check, and by how much it can have.
struct Disturbance {
  std::string cause;
  double factor = 1;   ///< The most that it can slow a call. Infinite if there is no bound.
  double wait_us = 0;  ///< The most that other programs' time slices can add to a call.
};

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

std::optional<double> peak_in(const CheckRound& round, const std::string& name) {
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
  const double launch_us = peak_in(round, peak::kLaunchAndWait).value_or(0);
  if (launch_us <= kSharedGpuLaunchUs) return std::nullopt;
  // A call end to end may wait for the GPU any number of times.
  const bool on_gpu = noise_on_one_machine(committed) == NoiseSource::kGpu;
  return Disturbance{fmt::format("the GPU was busy: an empty kernel took {}", format_time(launch_us)),
                     on_gpu ? 1 + launch_us / kShortestGpuSliceUs : HUGE_VAL, 2 * launch_us};
}

std::optional<Disturbance> lower_rates(const CheckRound& round, const std::vector<CheckRound>& rounds) {
  double ratio = 1;
  for (const std::string& rate : {std::string{peak::kMemory}, peak::arithmetic(ElementType::kF32)}) {
    const std::optional<double> own = peak_in(round, rate);
    if (!own) continue;
    for (const CheckRound& other : rounds) ratio = std::max(ratio, peak_in(other, rate).value_or(0) / *own);
  }
  if (ratio * kLeastRateShare <= 1) return std::nullopt;
  return Disturbance{"the GPU's own speed changed between rounds", ratio};
}

/// Throttling, lower clocks, or another user. `round` is one of `rounds`.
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

/// Other programs on the CPU, apart from what they do to its caches and to a core's other thread.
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

/// A time that noise can explain never fails, so it gets only a few chances to come out clean.
constexpr std::size_t kRoundsToClear = 3;
constexpr std::ptrdiff_t kMostRoundsOnADisturbedGpu = 5;

struct RoundCounts {
  std::size_t to_fail = 0;
  std::size_t most = 0;
};
constexpr RoundCounts kRoundsOnAGpu{6, 10};
/// A virtual host's neighbours, which no probe sees, slowed one core by 60% for seconds on end.
constexpr RoundCounts kRoundsOnAHost{12, 24};

/// One round that gave a time.
struct WeighedRound {
  double low_us = 0;    ///< The low end of its interval, or under load its fastest sample.
  double limit_us = 0;  ///< The most that unchanged work could take in it.
  std::string disturbance;
  bool on_disturbed_gpu = false;

  [[nodiscard]] bool is_explained() const { return low_us <= limit_us; }
};

std::string percent_slower(double time_us, double committed_us) {
  return fmt::format("{:.1f}% slower", 100 * (time_us / committed_us - 1));
}

class Referee {
 public:
  Referee(const Winner& committed, const DeviceInfo& device, const std::vector<CheckRound>& rounds,
          double fail_over)
      : committed_{committed},
        device_{device},
        rounds_{rounds},
        noise_{noise_between(committed, device)},
        committed_us_{committed.trial.result.timing.median_us},
        allowed_us_{committed_us_ * (1 + fail_over)} {}

  [[nodiscard]] std::optional<Judgement> judge() const {
    if (rounds_.back().result.status != Status::kOk) return judge_failure();
    if (noise_ != NoiseSource::kGpu && committed_.device.host != device_.host) {
      return Judgement{
          CheckVerdict::kNotComparable,
          fmt::format("its result is right, but it was timed on another host ({}) than this ({})",
                      committed_.device.host, device_.host)};
    }
    if (best_time_us(rounds_) <= allowed_us_) return Judgement{.threshold = threshold_at(slowest_us(noise_))};
    return judge_slowness();
  }

 private:
  /// A fault or a wrong result counts the first time: one that comes and goes is a race. What the machine may
  /// have caused must repeat.
  [[nodiscard]] std::optional<Judgement> judge_failure() const {
    const CheckRound& round = rounds_.back();
    const Status status = round.result.status;
    const std::string failure = fmt::format("{}: {}", name(status), round.result.reason);
    if (!round.failure_may_pass && status != Status::kTimeout)
      return Judgement{CheckVerdict::kRegression, failure};
    if (rounds_.size() < kRoundsToClear) return std::nullopt;
    if (round.failure_may_pass || best_time_us(rounds_))
      return Judgement{CheckVerdict::kInconclusive, failure};
    for (const CheckRound& each : rounds_) {
      for (const auto& disturbance :
           {load_disturbance(committed_, each, rounds_), gpu_disturbance(committed_, each, rounds_)}) {
        if (disturbance)
          return Judgement{CheckVerdict::kInconclusive, failure + ", while " + disturbance->cause};
      }
    }
    return Judgement{CheckVerdict::kRegression, failure};
  }

  [[nodiscard]] WeighedRound weigh(const CheckRound& round) const {
    const Timing& timing = round.result.timing;
    const std::optional<Disturbance> load = load_disturbance(committed_, round, rounds_);
    const std::optional<Disturbance> gpu = gpu_disturbance(committed_, round, rounds_);
    // With its caches and cores shared, a host is as good as another one.
    WeighedRound weighed{.low_us = load ? std::ranges::min(timing.samples_us) : timing.low_us,
                         .limit_us = slowest_us(load ? NoiseSource::kAnyHostOfItsType : noise_),
                         .on_disturbed_gpu = gpu.has_value()};
    for (const auto& disturbance : {gpu, load}) {
      if (!disturbance) continue;
      weighed.limit_us = weighed.limit_us * disturbance->factor + disturbance->wait_us;
      weighed.disturbance = disturbance->cause;
    }
    return weighed;
  }

  [[nodiscard]] std::optional<Judgement> judge_slowness() const {
    std::vector<WeighedRound> weighed;
    for (const CheckRound& round : rounds_) {
      if (round.result.status == Status::kOk) weighed.push_back(weigh(round));
    }
    std::ranges::sort(weighed, {}, &WeighedRound::low_us);
    const double best_us = best_time_us(rounds_).value_or(0);
    const double fastest_us = std::min(best_us, weighed.front().low_us);
    const std::string slowness = percent_slower(best_us, committed_us_);
    const auto inconclusive = [&](const std::string& why, double limit_us) {
      return Judgement{CheckVerdict::kInconclusive, slowness + ", but " + why, threshold_at(limit_us)};
    };
    const auto regression = [&](double limit_us) {
      return Judgement{CheckVerdict::kRegression,
                       fmt::format("{} in the best of {} rounds", slowness, rounds_.size()),
                       threshold_at(limit_us)};
    };

    const double quiet_limit_us = slowest_us(noise_);
    if (fastest_us <= quiet_limit_us) {
      if (rounds_.size() < kRoundsToClear) return std::nullopt;
      return inconclusive(fastest_us <= allowed_us_ ? "its samples reach below the threshold" : usual_noise(),
                          quiet_limit_us);
    }

    std::vector<double> undisturbed_us;
    std::vector<double> unexplained_us;  // Less what each round's disturbance can have added.
    std::ptrdiff_t explained_by_gpu = 0;
    for (const WeighedRound& round : weighed) {
      if (round.disturbance.empty()) undisturbed_us.push_back(round.low_us);
      if (!round.is_explained()) unexplained_us.push_back(round.low_us * quiet_limit_us / round.limit_us);
      if (round.is_explained() && round.on_disturbed_gpu) ++explained_by_gpu;
    }
    const RoundCounts counts = noise_ == NoiseSource::kGpu ? kRoundsOnAGpu : kRoundsOnAHost;
    const auto are_proof = [&](const std::vector<double>& times_us) {
      return times_us.size() >= counts.to_fail && agree_on_slowness(times_us);
    };
    const bool is_last = rounds_.size() >= counts.most;
    const bool may_be_neighbours =
        noise_ != NoiseSource::kGpu && fastest_us <= slowest_us(NoiseSource::kAnyHostOfItsType);
    if (are_proof(undisturbed_us) && (is_last || !may_be_neighbours)) return regression(quiet_limit_us);
    if (is_last && !weighed.front().is_explained() && are_proof(unexplained_us))
      return regression(weighed.front().limit_us);
    if (!is_last && explained_by_gpu < kMostRoundsOnADisturbedGpu) return std::nullopt;
    const auto excuse = std::ranges::find_if(weighed, &WeighedRound::is_explained);
    return excuse == weighed.end() ? inconclusive("its rounds disagree", weighed.front().limit_us)
                                   : inconclusive(excuse->disturbance, excuse->limit_us);
  }

  /// A GPU's noise stays well inside its allowance. A host's reaches it, so there the threshold comes on
  /// top.
  [[nodiscard]] double slowest_us(NoiseSource noise) const {
    const double noise_us = run_to_run_us(committed_us_, noise);
    return noise == NoiseSource::kGpu ? std::max(allowed_us_, committed_us_ + noise_us)
                                      : allowed_us_ + noise_us;
  }

  [[nodiscard]] std::optional<double> threshold_at(double limit_us) const {
    return std::isfinite(limit_us) ? std::optional{limit_us / committed_us_ - 1} : std::nullopt;
  }

  /// Another round could be faster than the best by as much as the best rounds lie apart.
  [[nodiscard]] bool agree_on_slowness(std::vector<double> times_us) const {
    std::ranges::sort(times_us);
    return times_us.at(0) - (times_us.at(2) - times_us.at(0)) > allowed_us_;
  }

  [[nodiscard]] std::string usual_noise() const {
    const double noise_us = run_to_run_us(committed_us_, noise_);
    return fmt::format("such a time moves by up to {} between {}",
                       noise_us < 1 ? format_time(noise_us) : format_share(noise_us / committed_us_),
                       noise_ == NoiseSource::kAnyHostOfItsType ? "machines of one type" : "runs");
  }

  const Winner& committed_;
  const DeviceInfo& device_;
  const std::vector<CheckRound>& rounds_;
  NoiseSource noise_;
  double committed_us_;
  double allowed_us_;
};

}  // namespace

std::optional<Judgement> judge_rounds(const Winner& committed, const DeviceInfo& device,
                                      const std::vector<CheckRound>& rounds, double fail_over) {
  return Referee{committed, device, rounds, fail_over}.judge();
}

std::optional<double> best_time_us(const std::vector<CheckRound>& rounds) {
  std::optional<double> best_us;
  for (const CheckRound& round : rounds) {
    const double median_us = round.result.timing.median_us;
    if (round.result.status == Status::kOk) best_us = std::min(best_us.value_or(median_us), median_us);
  }
  return best_us;
}

}  // namespace gtune
