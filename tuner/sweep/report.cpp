#include "tuner/sweep/report.hpp"

#include <algorithm>
#include <limits>

namespace gtune {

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

}  // namespace gtune
