#include "tuner/check/host_load.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include "tuner/process/channel.hpp"
#include "tuner/process/child.hpp"

namespace gtune {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;

constexpr std::chrono::milliseconds kProbeLength{30};
/// A shorter absence is an interrupt, which a quiet host has too.
constexpr std::chrono::microseconds kShortestAbsence{100};
/// A worker's threads spin for some milliseconds after their last call.
constexpr std::chrono::milliseconds kWorkerSettles{10};

struct Absence {
  Clock::time_point from;
  Clock::time_point until;
};

std::vector<Absence> watch_for_absences(Clock::time_point start) {
  const Clock::time_point end = start + kProbeLength;
  std::vector<Absence> absences;
  for (Clock::time_point seen = start; seen < end;) {
    const Clock::time_point now = std::clamp(Clock::now(), start, end);
    if (now - seen > kShortestAbsence) absences.push_back({seen, now});
    seen = now;
  }
  return absences;
}

}  // namespace

HostLoad probe_host_load() {
  std::this_thread::sleep_for(kWorkerSettles);
  std::vector<std::vector<Absence>> by_thread(static_cast<std::size_t>(usable_cores()));
  // Time for every thread to start and to find a core of its own.
  const auto start = Clock::now() + std::chrono::microseconds{5000 + 100 * by_thread.size()};
  {
    std::vector<std::jthread> threads;
    for (auto& absences : by_thread)
      threads.emplace_back([&absences, start] { absences = watch_for_absences(start); });
  }

  HostLoad load;
  std::vector<Absence> all{{start + kProbeLength, start + kProbeLength}};
  for (const std::vector<Absence>& absences : by_thread) {
    Microseconds absent{};
    for (const Absence& absence : absences) absent += absence.until - absence.from;
    load.least_share = std::min(load.least_share, 1 - absent / kProbeLength);
    all.insert(all.end(), absences.begin(), absences.end());
  }
  std::ranges::sort(all, {}, &Absence::from);
  Clock::time_point calm_from = start;
  for (const Absence& absence : all) {
    load.calm_us = std::max(load.calm_us, Microseconds{absence.from - calm_from}.count());
    calm_from = std::max(calm_from, absence.until);
  }
  return load;
}

}  // namespace gtune
