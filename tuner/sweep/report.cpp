#include "tuner/sweep/report.hpp"

#include <algorithm>
#include <limits>

#include "profiler/analysis/trial/config_parts.hpp"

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

std::string parameters_text(const Trial& trial) {
  Config parameters = kernel_part(trial.config);
  parameters.erase("variant");
  return to_text(parameters);
}

double frame_us(const Trial& trial) {
  return trial.result.timing.median_us / static_cast<double>(trial.workload.batch);
}

std::string variant_of(const Trial& trial) { return to_text(trial.config.at("variant")); }

bool differ_only_in_batch(const Workload& a, Workload b) {
  b.batch = a.batch;
  return a == b;
}

std::optional<double> SweepReport::energy_j(const Trial& trial) const {
  const auto found = energies_j.find(trial.id);
  return found == energies_j.end() ? std::nullopt : std::optional{found->second};
}

std::optional<double> per_frame(const Trial& trial, std::optional<double> for_a_call) {
  if (for_a_call) *for_a_call /= static_cast<double>(trial.workload.batch);
  return for_a_call;
}

std::pair<double, double> score(const Trial& trial, Objective objective, std::optional<double> energy_j) {
  const double joules = per_frame(trial, energy_j).value_or(std::numeric_limits<double>::infinity());
  return {objective == Objective::kEnergy ? joules : 0,
          objective == Objective::kLatency ? trial.result.timing.median_us : frame_us(trial)};
}

std::pair<double, double> score(const Trial& trial, const SweepReport& report) {
  return score(trial, report.objective, report.energy_j(trial));
}

std::vector<Headline> headlines(const SweepReport& report) {
  const bool on_gpu =
      report.device.kind == DeviceKind::kGpu && (report.objective == Objective::kKernel || !report.with_host);
  std::vector<Headline> lines;
  for (const Outcome& outcome : report.outcomes) {
    if (lines.empty() || !differ_only_in_batch(lines.back().workload, outcome.workload))
      lines.push_back({outcome.workload, &outcome});
    Headline& line = lines.back();
    for (const auto& [memory, winner] : outcome.winners) {
      if ((memory == CallerMemory::kDevice) != on_gpu) continue;
      if (line.winner == nullptr || score(winner, report) < score(*line.winner, report)) {
        line = {outcome.workload, &outcome, &winner};
      }
    }
  }
  return lines;
}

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
