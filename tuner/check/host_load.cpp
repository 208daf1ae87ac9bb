#include "tuner/check/host_load.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include "common/channel.hpp"
#include "common/child.hpp"

namespace gtune {
namespace {

constexpr std::chrono::milliseconds kProbeLength{30};
/// A shorter absence is an interrupt, which a quiet host has too.
constexpr std::chrono::microseconds kShortestAbsence{100};
/// A worker's threads spin for some milliseconds after their last call.
constexpr std::chrono::milliseconds kWorkerSettles{10};

double share_of_a_core(Clock::time_point start) {
  const Clock::time_point end = start + kProbeLength;
  Seconds absent{};
  for (Clock::time_point seen = start; seen < end;) {
    const Clock::time_point now = std::clamp(Clock::now(), start, end);
    if (now - seen > kShortestAbsence) absent += now - seen;
    seen = now;
  }
  return 1 - absent / kProbeLength;
}

}  // namespace

double probe_core_share() {
  std::this_thread::sleep_for(kWorkerSettles);
  std::vector<double> shares(static_cast<std::size_t>(usable_cores()));
  // Time for every thread to start and to find a core of its own.
  const auto start = Clock::now() + std::chrono::microseconds{5000 + 100 * shares.size()};
  std::vector<std::jthread> threads;
  for (double& share : shares) threads.emplace_back([&share, start] { share = share_of_a_core(start); });
  threads.clear();
  return std::ranges::min(shares);
}

}  // namespace gtune
