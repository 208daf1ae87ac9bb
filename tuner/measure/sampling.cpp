#include "tuner/measure/sampling.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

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
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count();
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

}  // namespace gtune
