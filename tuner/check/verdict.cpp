#include "tuner/check/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "profiler/analysis/comparison/noise.hpp"
#include "tuner/check/disturbance.hpp"

namespace gtune {
namespace {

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
