#include "tuner/measure/energy.hpp"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace gtune {
namespace {

using EnergyClock = std::chrono::steady_clock;

/// A GPU's power takes this long to follow its load.
constexpr double kSettleUs = 80e3;
/// Ten times the longest known update interval of a meter.
constexpr double kGiveUpUs = 1e6;
constexpr std::chrono::milliseconds kBetweenReadings{2};

double us_since(EnergyClock::time_point start) {
  return std::chrono::duration<double, std::micro>{EnergyClock::now() - start}.count();
}

}  // namespace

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
  const auto start = EnergyClock::now();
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
