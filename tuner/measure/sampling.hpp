// Samples the time and the energy of a call.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "db/records/trial.hpp"

namespace gtune {

/// When to stop sampling.
struct Sampling {
  double sample_us = 0;  ///< Short calls are repeated until one sample lasts this long.
  int min_samples = 1;
  int max_samples = 1;
  /// The half width of the confidence interval, as a fraction of the median.
  double steady_within = 0;
  double budget_us = 0;             ///< For each candidate.
  int floor_samples = 1;            ///< This many are taken even past the budget, unless each lasts seconds.
  std::optional<double> leader_us;  ///< A candidate that is clearly slower than this time is dropped.
};

enum class TimedBy : std::uint8_t { kGpu, kHost };

Sampling sampling_for(Stage stage, TimedBy clock);

/// Returns the median and its 95% confidence interval from order statistics, which assume no distribution.
/// With fewer than 9 samples, the interval is their whole range.
Timing summarise(std::vector<double> samples_us);

/// Takes one sample: the mean time of `calls` calls.
struct Timer {
  std::int64_t calls = 1;
  std::function<double()> sample_us;
};

std::int64_t calls_per_sample(const Sampling& sampling, double estimate_us);

/// Samples the timers in turn, so that drift affects them equally, until none needs more samples.
std::vector<Timing> sample_in_turn(const std::vector<Timer>& timers, const Sampling& sampling);

/// Like `sample_in_turn`, with one timer for each result that is still `ok`.
void time_survivors(const std::vector<Timer>& timers, const Sampling& sampling,
                    std::vector<Measurement>& results);

/// How long `work` takes by the host's clock.
double wall_us(const std::function<void()>& work);

/// A timer that measures `call` with the host's clock. It warms up first, unless `first_call_us` shows that a
/// warm-up would take too long.
Timer host_timer(const std::function<void()>& call, double first_call_us, const Sampling& sampling);

/// A reading of an energy meter, which rises in steps.
struct MeterReading {
  double at_us = 0;  ///< Since the load began.
  double joules = 0;
};

/// The power between two steps of the meter that lie at least `window_us` apart, once the load has settled.
/// Absent until the readings hold two such steps.
std::optional<double> mean_power_w(std::span<const MeterReading> readings, double window_us);

/// Keeps `timer` sampling while another thread reads `meter_j`. Returns nothing if the meter does not
/// advance.
std::optional<double> energy_per_call_j(const Timer& timer,
                                        const std::function<std::optional<double>()>& meter_j,
                                        double window_us);

}  // namespace gtune
