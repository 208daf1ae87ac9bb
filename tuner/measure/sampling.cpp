#include "tuner/measure/sampling.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "common/clock.hpp"

namespace gtune {
namespace {

/// A call this long is precise enough after one sample, and too expensive to repeat.
constexpr double kLongCallUs = 2e6;

bool has_lost(const std::vector<double>& samples_us, std::optional<double> leader_us) {
  if (!leader_us) return false;
  // Noise only adds time, so a candidate is dropped only if even its fastest sample is too slow.
  const double fastest = *std::ranges::min_element(samples_us);
  return fastest > *leader_us * (samples_us.size() == 1 ? 3 : 1.2);
}

std::optional<Stop> verdict(const Timing& timing, const Sampling& sampling) {
  const auto count = std::ssize(timing.samples_us);
  if (has_lost(timing.samples_us, sampling.leader_us)) return Stop::kDropped;
  const double half_width = (timing.high_us - timing.low_us) / 2;
  if (count >= sampling.min_samples && half_width <= sampling.steady_within * timing.median_us)
    return Stop::kSteady;
  const double spent_us = std::accumulate(timing.samples_us.begin(), timing.samples_us.end(), 0.0) *
                          static_cast<double>(timing.calls_per_sample);
  // After four times the budget, half as many samples are enough.
  const int floor =
      spent_us < 4 * sampling.budget_us ? sampling.floor_samples : (sampling.floor_samples + 1) / 2;
  const bool out_of_time =
      spent_us >= sampling.budget_us && count >= std::max(floor, sampling.leader_us ? 1 : 2);
  if (count >= sampling.max_samples || out_of_time || timing.median_us > kLongCallUs) return Stop::kCapped;
  return {};
}

/// A GPU's power takes this long to follow its load.
constexpr double kSettleUs = 80e3;
/// Ten times the longest known update interval of a meter.
constexpr double kGiveUpUs = 1e6;
constexpr std::chrono::milliseconds kBetweenReadings{2};

double us_since(Clock::time_point start) { return 1e6 * seconds_since(start); }

}  // namespace

Sampling sampling_for(Stage stage, TimedBy clock) {
  // A graph's own launch takes a few microseconds: 1% of a search sample, 0.2% of a final one.
  if (clock == TimedBy::kGpu) {
    return stage == Stage::kSearch ? Sampling{300, 4, 15, 0.01, 5e3, 2}
                                   : Sampling{2000, 9, 41, 0.003, 50e3, 5};
  }
  return stage == Stage::kSearch ? Sampling{500, 4, 15, 0.02, 8e3, 2} : Sampling{1000, 9, 41, 0.01, 25e3, 5};
}

Timing summarise(std::vector<double> samples_us) {
  std::vector<double> sorted = samples_us;
  std::ranges::sort(sorted);
  const std::size_t count = sorted.size();
  // The number of samples below the true median is binomial; leave at most 2.5% of it in each tail.
  std::size_t trimmed = 0;
  double term = std::ldexp(1.0, -static_cast<int>(count));
  for (double tail = term; trimmed + 1 < count / 2; ++trimmed) {
    term *= static_cast<double>(count - trimmed) / static_cast<double>(trimmed + 1);
    tail += term;
    if (tail > 0.025) break;
  }
  return {std::move(samples_us), (sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[trimmed],
          sorted[count - 1 - trimmed]};
}

std::int64_t calls_per_sample(const Sampling& sampling, double estimate_us) {
  return static_cast<std::int64_t>(std::ceil(sampling.sample_us / std::max(estimate_us, 1.0)));
}

std::vector<Timing> sample_in_turn(const std::vector<Timer>& timers, const Sampling& sampling) {
  std::vector<Timing> timings(timers.size());
  for (bool unsettled = true; unsettled;) {
    unsettled = false;
    for (std::size_t i = 0; i < timers.size(); ++i) {
      Timing& timing = timings[i];
      // A steady timer keeps sampling alongside the others. A timer that was cut off is too expensive to
      // continue.
      if (timing.stop != Stop::kSteady) continue;
      timing.samples_us.push_back(timers[i].sample_us());
      timing = summarise(std::move(timing.samples_us));
      timing.calls_per_sample = timers[i].calls;
      const std::optional<Stop> stop = verdict(timing, sampling);
      timing.stop = stop.value_or(Stop::kSteady);
      unsettled |= !stop;
    }
  }
  return timings;
}

void time_survivors(const std::vector<Timer>& timers, const Sampling& sampling,
                    std::vector<Measurement>& results) {
  std::vector<Timing> timings = sample_in_turn(timers, sampling);
  auto next = timings.begin();
  for (Measurement& result : results) {
    if (result.status == Status::kOk) result.timing = std::move(*next++);
  }
}

double wall_us(const std::function<void()>& work) {
  const auto start = Clock::now();
  work();
  return us_since(start);
}

Timer host_timer(const std::function<void()>& call, double first_call_us, const Sampling& sampling) {
  double estimate_us = first_call_us;
  // Caches and sleeping threads take a call or two to settle.
  for (int i = 0; i < 2 && estimate_us < 10e3; ++i) estimate_us = wall_us(call);
  const std::int64_t calls = calls_per_sample(sampling, estimate_us);
  return {calls, [call, calls] {
            return wall_us([&] {
                     for (std::int64_t i = 0; i < calls; ++i) call();
                   }) /
                   static_cast<double>(calls);
          }};
}

std::optional<double> mean_power_w(std::span<const MeterReading> readings, double window_us) {
  std::optional<MeterReading> first;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    if (readings[i].joules <= readings[i - 1].joules) continue;
    const MeterReading step{(readings[i - 1].at_us + readings[i].at_us) / 2, readings[i].joules};
    if (first && step.at_us - first->at_us >= window_us && step.joules > first->joules)
      return 1e6 * (step.joules - first->joules) / (step.at_us - first->at_us);
    if (!first && step.at_us >= kSettleUs) first = step;
  }
  return {};
}

std::optional<double> energy_per_call_j(const Timer& timer,
                                        const std::function<std::optional<double>()>& meter_j,
                                        double window_us) {
  const auto start = Clock::now();
  std::optional<double> power_w;
  std::atomic<bool> done = false;
  // A reading takes milliseconds, and the GPU must not become idle during that time.
  const std::jthread reader{[&](const std::stop_token& stop) {
    std::vector<MeterReading> readings;
    while (!power_w && !stop.stop_requested() && us_since(start) < window_us + kGiveUpUs) {
      if (const auto joules = meter_j()) readings.push_back({us_since(start), *joules});
      power_w = mean_power_w(readings, window_us);
      std::this_thread::sleep_for(kBetweenReadings);
    }
    done = true;
  }};
  std::int64_t calls = 0;
  do {
    timer.sample_us();
    calls += timer.calls;
  } while (!done);
  if (!power_w) return {};
  return *power_w * us_since(start) / 1e6 / static_cast<double>(calls);
}

}  // namespace gtune
