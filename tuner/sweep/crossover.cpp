#include "tuner/sweep/crossover.hpp"

#include <algorithm>

namespace gtune {
namespace {

std::int64_t pixels_of(const Workload& workload) { return workload.size.elements() * workload.batch; }

Crossover crossover_of(const SweepReport& report, const Workload& like, CallerMemory memory) {
  Crossover crossover{like.precision, like.settings, memory};
  std::vector<Workload> won;
  std::int64_t largest_lost = 0;
  for (const Outcome& outcome : report.outcomes) {
    const Workload& workload = outcome.workload;
    if (workload.precision != like.precision || workload.settings != like.settings) continue;
    if (!outcome.cpu || !outcome.winners.contains(memory)) continue;
    ++crossover.compared;
    if (frame_us(outcome.winners.at(memory)) < frame_us(*outcome.cpu)) {
      won.push_back(workload);
    } else {
      largest_lost = std::max(largest_lost, pixels_of(workload));
    }
  }
  crossover.wins = static_cast<int>(won.size());
  std::erase_if(won, [&](const Workload& workload) { return pixels_of(workload) <= largest_lost; });
  if (!won.empty()) crossover.from = *std::ranges::min_element(won, {}, pixels_of);
  return crossover;
}

}  // namespace

std::vector<Crossover> crossovers(const SweepReport& report) {
  std::vector<Crossover> found;
  for (const Outcome& outcome : report.outcomes) {
    const Workload& workload = outcome.workload;
    const auto same = [&](const Crossover& other) {
      return other.precision == workload.precision && other.settings == workload.settings;
    };
    if (std::ranges::any_of(found, same)) continue;
    for (const CallerMemory memory :
         {CallerMemory::kPageable, CallerMemory::kPinned, CallerMemory::kManaged}) {
      if (Crossover crossover = crossover_of(report, workload, memory); crossover.compared > 0)
        found.push_back(std::move(crossover));
    }
  }
  return found;
}

}  // namespace gtune
