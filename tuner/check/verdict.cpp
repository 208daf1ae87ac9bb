#include "tuner/check/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "db/records/units.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "profiler/analysis/floor.hpp"

namespace gtune {
namespace {

/// A time that noise can explain never fails, so it gets only a few chances to come out clean.
constexpr std::size_t kRoundsToClear = 3;
constexpr std::ptrdiff_t kMostRoundsOnADisturbedCard = 5;

struct RoundCounts {
  std::size_t to_fail = 0;
  std::size_t most = 0;
};
constexpr RoundCounts kRoundsOnACard{6, 10};
/// A virtual host's neighbours, which no probe sees, slowed one core by 60% for seconds on end.
constexpr RoundCounts kRoundsOnAHost{12, 24};

/// A longer sample may have lost a time slice. Beside one busy process, calls on two threads lost one each,
/// in 22 rounds of 24, and took up to 150 times as long.
constexpr double kShorterThanATimeSliceUs = 2000;

/// A launch and its wait take about 10 us on a card of one's own, and a time slice on one that is shared.
constexpr double kSharedCardLaunchUs = 200;
/// Of the clocks at which the winner was timed, and of the best rate that a probe reached in any round.
constexpr double kLeastClockShare = 0.97;
constexpr double kLeastRateShare = 0.95;
constexpr double kLeastCoreShare = 0.9;

std::optional<double> limit_in(const CheckRound& round, const std::string& name) {
  const auto found = round.limits.find(name);
  return found == round.limits.end() ? std::nullopt : std::optional{found->second};
}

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
    if (noise_ != NoiseSource::kCard && committed_.device.host != device_.host) {
      return Judgement{
          CheckVerdict::kNotComparable,
          fmt::format("its result is right, but it was timed on another host ({}) than this ({})",
                      committed_.device.host, device_.host)};
    }
    return best_time_us(rounds_) <= allowed_us_ ? Judgement{} : judge_slowness();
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
      if (const auto cause = disturbance_of(each))
        return Judgement{CheckVerdict::kInconclusive, failure + ", while " + *cause};
    }
    return Judgement{CheckVerdict::kRegression, failure};
  }

  [[nodiscard]] std::optional<Judgement> judge_slowness() const {
    std::vector<double> undisturbed_us;  // The low end of each such round's interval.
    std::vector<double> telling_us;  // Those, and the fastest sample of each loaded round that tells even so.
    double fastest_us = best_time_us(rounds_).value_or(0);
    std::string disturbance;
    for (const CheckRound& round : rounds_) {
      if (round.result.status != Status::kOk) continue;
      const Timing& timing = round.result.timing;
      const std::optional<std::string> cause = disturbance_of(round);
      const double low_us = is_loaded(round) ? std::ranges::min(timing.samples_us) : timing.low_us;
      fastest_us = std::min(fastest_us, low_us);
      if (cause) disturbance = *cause;
      if (!cause) undisturbed_us.push_back(low_us);
      if (!cause || is_slower_than_load_explains(timing)) telling_us.push_back(low_us);
    }

    const std::string slowness = percent_slower(best_time_us(rounds_).value_or(0), committed_us_);
    const auto inconclusive = [&](const std::string& why) {
      return Judgement{CheckVerdict::kInconclusive,
                       fmt::format("{}, but {}", slowness, disturbance.empty() ? why : disturbance)};
    };
    if (fastest_us <= slowest_by_noise_us()) {
      if (rounds_.size() < kRoundsToClear) return std::nullopt;
      return inconclusive(fastest_us <= allowed_us_ ? "its samples reach below the threshold"
                                                    : usual_noise());
    }
    const RoundCounts counts = noise_ == NoiseSource::kCard ? kRoundsOnACard : kRoundsOnAHost;
    const bool is_last = rounds_.size() >= counts.most;
    if ((undisturbed_us.size() >= counts.to_fail && agree_on_slowness(undisturbed_us)) ||
        (is_last && telling_us.size() >= counts.to_fail && agree_on_slowness(telling_us))) {
      return Judgement{CheckVerdict::kRegression,
                       fmt::format("{} in the best of {} rounds", slowness, rounds_.size())};
    }
    const auto on_disturbed_card = [&](const CheckRound& round) {
      return card_disturbance(round).has_value();
    };
    if (!is_last && std::ranges::count_if(rounds_, on_disturbed_card) < kMostRoundsOnADisturbedCard)
      return std::nullopt;
    return inconclusive("its rounds disagree");
  }

  /// A card's noise stays well inside its allowance. A host's reaches it, so there the threshold comes on
  /// top.
  [[nodiscard]] double slowest_by_noise_us() const {
    const double noise_us = run_to_run_us(committed_us_, noise_);
    return noise_ == NoiseSource::kCard ? std::max(allowed_us_, committed_us_ + noise_us)
                                        : allowed_us_ + noise_us;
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

  static bool is_loaded(const CheckRound& round) { return round.core_share.value_or(1) < kLeastCoreShare; }

  /// Whether a CPU's fastest sample lost no time slice, and would be too slow even if its threads had shared
  /// a core.
  [[nodiscard]] bool is_slower_than_load_explains(const Timing& timing) const {
    if (device_.kind != DeviceKind::kCpu) return false;
    const double call_us = std::ranges::min(timing.samples_us);
    const auto threads =
        static_cast<double>(integer_or(committed_.trial.config, "threads", device_.processors));
    return call_us * static_cast<double>(timing.calls_per_sample) <= kShorterThanATimeSliceUs &&
           call_us > threads * slowest_by_noise_us();
  }

  [[nodiscard]] std::optional<std::string> disturbance_of(const CheckRound& round) const {
    return is_loaded(round) ? "other programs were using the CPU" : card_disturbance(round);
  }

  [[nodiscard]] std::optional<std::string> card_disturbance(const CheckRound& round) const {
    const Conditions& now = round.result.conditions;
    const Conditions& then = committed_.trial.result.conditions;
    if (!now.throttling.value_or("").empty() && now.throttling != then.throttling)
      return fmt::format("the card was throttled ({})", now.throttling.value_or(""));
    for (const auto clock : {&Conditions::sm_clock_mhz, &Conditions::memory_clock_mhz}) {
      const int now_mhz = (now.*clock).value_or(0);
      const int then_mhz = (then.*clock).value_or(0);
      if (now.*clock && now_mhz < kLeastClockShare * then_mhz)
        return fmt::format("a clock of the card ran at {} MHz, against {} then", now_mhz, then_mhz);
    }
    if (const auto launch_us = limit_in(round, limit::kLaunchAndWait); launch_us > kSharedCardLaunchUs)
      return fmt::format("the card was busy: an empty kernel took {}", format_time(launch_us.value_or(0)));
    for (const std::string& rate : {std::string{limit::kMemory}, limit::arithmetic(Precision::kF32)}) {
      const auto is_faster = [&, own = limit_in(round, rate)](const CheckRound& other) {
        return own && *own < kLeastRateShare * limit_in(other, rate).value_or(0);
      };
      if (std::ranges::any_of(rounds_, is_faster)) return "the card's own speed changed between rounds";
    }
    return std::nullopt;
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
