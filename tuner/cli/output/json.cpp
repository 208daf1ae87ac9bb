#include "tuner/cli/output/json.hpp"

#include <algorithm>

#include "profiler/analysis/roofline.hpp"

namespace gtune {

Json trial_json(const DeviceInfo& device, const Trial& trial) {
  const Timing& timing = trial.result.timing;
  Json workload = trial.workload;
  if (!is_of_family(trial.workload)) workload["precision"] = nullptr;
  Json json{{"trial", null_if_unset(trial.id)},
            {"device", device},
            {"family", trial.workload.family},
            {"workload", workload},
            {"caller_memory", caller_memory_of(trial)},
            {"config", trial.config},
            {"time_us", timing.median_us},
            {"frame_us", frame_us(trial)},
            {"low_us", timing.low_us},
            {"high_us", timing.high_us},
            {"samples", timing.samples_us.size()},
            {"stop", timing.stop},
            {"error", trial.result.error},
            {"device_bytes", trial.result.device_bytes},
            {"cache", trial.cache},
            {"conditions", trial.result.conditions},
            {"kernels", trial.kernels},
            {"measured_at", trial.measured_at}};
  if (trial.verification.deviation) json["deviation"] = trial.verification.deviation;
  return json;
}

Json energy_json(const Trial& trial, std::optional<double> energy_j) {
  return {{"energy_j", energy_j}, {"frame_energy_j", per_frame(trial, energy_j)}};
}

namespace {

Json timed_json(const SweepReport& report, const Trial& trial) {
  const auto breakdown = report.breakdowns.find(trial.id);
  return {{"trial", trial.id},
          {"config", trial.config},
          {"time_us", trial.result.timing.median_us},
          {"split", breakdown == report.breakdowns.end() ? Json{} : Json(breakdown->second)}};
}

Json outcome_json(const SweepReport& report, const Outcome& outcome) {
  const auto optional_json = [&](const std::optional<Trial>& trial) {
    return trial ? timed_json(report, *trial) : Json{};
  };
  Json modes = Json::object();
  for (const auto& [mode, trial] : outcome.modes) modes[std::string{name(mode)}] = timed_json(report, trial);
  Json variants = Json::object();
  for (const Trial& trial : outcome.kernels) variants.emplace(variant_of(trial), timed_json(report, trial));
  Json end_to_end = Json::object();
  for (const Trial& trial : outcome.end_to_end_variants)
    end_to_end[variant_of(trial)] = timed_json(report, trial);
  Json failed = Json::object();
  for (const auto& [variant, failure] : outcome.failed_variants)
    failed[variant] = {{"status", failure.status}, {"reason", failure.reason}};
  return {{"workload", outcome.workload},
          {"modes", modes},
          {"variants", variants},
          {"variants_host_to_host", end_to_end},
          {"failed_variants", failed},
          {"baseline", optional_json(outcome.host_baseline)},
          {"kernel_baseline", optional_json(outcome.kernel_baseline)},
          {"cpu", optional_json(outcome.cpu)},
          {"setback", outcome.failure_reason}};
}

Json crossovers_json(const SweepReport& report) {
  Json list = Json::array();
  for (const Crossover& crossover : crossovers(report)) {
    list.push_back({{"precision", crossover.precision},
                    {"settings", crossover.settings},
                    {"caller_memory", crossover.memory},
                    {"from", crossover.from},
                    {"wins", crossover.wins},
                    {"compared", crossover.compared}});
  }
  return list;
}

/// The objective's winners come first, the very best at the front.
Json best_of(const SweepReport& report) {
  const std::vector<Headline> lines = headlines(report);
  const auto is_headline = [&](const Trial* trial) {
    return std::ranges::count(lines, trial, &Headline::winner) > 0;
  };
  std::vector<const Trial*> winners;
  for (const Outcome& outcome : report.outcomes) {
    for (const auto& [memory, winner] : outcome.winners) winners.push_back(&winner);
  }
  const auto others = std::ranges::stable_partition(winners, is_headline).begin();
  std::ranges::stable_sort(winners.begin(), others, {},
                           [&](const Trial* trial) { return score(*trial, report); });

  Json best = Json::array();
  for (const Trial* winner : winners) {
    Json& entry = best.emplace_back(trial_json(report.device, *winner));
    entry["headline"] = is_headline(winner);
    entry.update(energy_json(*winner, report.energy_j(*winner)));
    entry["split"] = timed_json(report, *winner)["split"];
    if (const auto bound = roofline_bound(*winner, report.device, report.peaks)) {
      // Programs know the interconnect by this name.
      const std::string resource = bound->resource == "interconnect" ? "host link" : bound->resource;
      entry["limit"] = {{"resource", resource}, {"time_us", bound->time_us}};
    }
  }
  return best;
}

Json report_json(const SweepReport& report) {
  std::int64_t failed = 0;
  Json failures = Json::object();
  for (const auto& [status, count] : report.tally.failed) {
    failed += count;
    failures[std::string{name(status)}] = count;
  }
  Json workloads = Json::array();
  for (const Outcome& outcome : report.outcomes) workloads.push_back(outcome_json(report, outcome));
  return {{"run", static_cast<std::int64_t>(report.run)},
          {"device", report.device},
          {"objective", report.objective},
          {"measured", report.tally.measured},
          {"reused", report.tally.reused},
          {"failed", failed},
          {"failures", failures},
          {"reference", null_if_unset(report.reference)},
          {"elapsed_us", report.seconds * 1e6},
          {"best", best_of(report)},
          {"workloads", workloads},
          {"crossovers", crossovers_json(report)},
          {"limits", report.peaks},
          {"notes", report.notes}};
}

}  // namespace

std::string text_of(const Json& json) { return json_text(json, 2) + '\n'; }

std::string sweep_json(const SweepReport& report) { return text_of(report_json(report)); }

std::string sweeps_json(const std::vector<SweepReport>& reports) {
  Json gpus = Json::array();
  for (const SweepReport& report : reports) gpus.push_back(report_json(report));
  Json all = gpus.front();
  for (auto gpu = gpus.begin() + 1; gpu != gpus.end(); ++gpu) {
    for (const char* count : {"measured", "reused", "failed"})
      all[count] = all[count].get<std::int64_t>() + gpu->at(count).get<std::int64_t>();
    all["best"].insert(all["best"].end(), gpu->at("best").begin(), gpu->at("best").end());
  }
  all["cards"] = std::move(gpus);
  return text_of(all);
}

std::string dry_run_json(const DryRun& dry_run) {
  Json kernels = Json::array();
  for (const CompiledKernel& kernel : dry_run.kernels) {
    kernels.emplace_back(kernel.report).update({{"status", kernel.status}, {"log", kernel.log}});
  }
  Json json{{"device", dry_run.device},
            {"workloads", dry_run.workloads},
            {"space",
             {{"total", dry_run.total},
              {"valid", dry_run.valid},
              {"valid_low", dry_run.valid_low},
              {"valid_high", dry_run.valid_high},
              {"estimated", dry_run.is_estimate},
              {"compiles", dry_run.compiles},
              {"variants", dry_run.valid_by_variant},
              {"rejected", dry_run.rejected}}},
            {"kernels", kernels}};
  if (!dry_run.source_map.files.empty())
    json.update({{"function_kernels", dry_run.source_map.kernels}, {"notes", dry_run.notes}});
  return text_of(json);
}

}  // namespace gtune
