#include "tuner/sweep/report.hpp"

#include <algorithm>

namespace gtune {

double frame_us(const Trial& trial) {
  return trial.result.timing.median_us / static_cast<double>(trial.workload.batch);
}

double score(const Trial& trial, Objective objective) {
  return objective == Objective::kLatency ? trial.result.timing.median_us : frame_us(trial);
}

std::vector<Headline> headlines(const SweepReport& report) {
  const bool on_card =
      report.device.kind == DeviceKind::kGpu && (report.objective == Objective::kKernel || !report.with_host);
  std::vector<Headline> lines;
  for (const Outcome& outcome : report.outcomes) {
    Workload same_batch = outcome.workload;
    if (!lines.empty()) same_batch.batch = lines.back().workload.batch;
    if (lines.empty() || lines.back().workload != same_batch) lines.push_back({outcome.workload, &outcome});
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
