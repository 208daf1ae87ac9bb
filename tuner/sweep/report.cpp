#include "tuner/sweep/report.hpp"

#include <algorithm>

namespace gtune {

double frame_us(const Trial& trial) {
  return trial.result.timing.median_us / static_cast<double>(trial.workload.batch);
}

std::string variant_of(const Trial& trial) { return to_text(trial.config.at("variant")); }

bool differ_only_in_batch(const Workload& a, Workload b) {
  b.batch = a.batch;
  return a == b;
}

double score(const Trial& trial, Objective objective) {
  return objective == Objective::kLatency ? trial.result.timing.median_us : frame_us(trial);
}

std::vector<Headline> headlines(const SweepReport& report) {
  const bool on_card =
      report.device.kind == DeviceKind::kGpu && (report.objective == Objective::kKernel || !report.with_host);
  std::vector<Headline> lines;
  for (const Outcome& outcome : report.outcomes) {
    if (lines.empty() || !differ_only_in_batch(lines.back().workload, outcome.workload))
      lines.push_back({outcome.workload, &outcome});
    Headline& line = lines.back();
    for (const auto& [memory, winner] : outcome.winners) {
      if ((memory == CallerMemory::kDevice) != on_card) continue;
      if (line.winner == nullptr || score(winner, report.objective) < score(*line.winner, report.objective)) {
        line = {outcome.workload, &outcome, &winner};
      }
    }
  }
  return lines;
}

}  // namespace gtune
