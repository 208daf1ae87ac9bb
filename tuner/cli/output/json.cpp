#include "tuner/cli/output/json.hpp"

#include <algorithm>

#include "db/records/json_support.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tuner/sweep/crossover.hpp"

namespace gtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, summary, values, min, max, compiled_in, words)

Json trial_json(const DeviceInfo& device, const Trial& trial) {
  const Timing& timing = trial.result.timing;
  Json workload = trial.workload;
  if (is_imported(trial.workload)) workload["precision"] = nullptr;
  return {{"trial", trial.id == TrialId{} ? Json{} : Json(trial.id)},
          {"device", device},
          {"family", trial.workload.family},
          {"workload", workload},
          {"caller_memory", caller_memory(memory_mode(trial.config))},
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
}

Json energy_json(const Trial& trial, std::optional<double> energy_j) {
  return {{"energy_j", energy_j}, {"frame_energy_j", per_frame(trial, energy_j)}};
}

namespace {

Json timed_json(const SweepReport& report, const Trial& trial) {
  const auto split = report.splits.find(trial.id);
  return {{"trial", trial.id},
          {"config", trial.config},
          {"time_us", trial.result.timing.median_us},
          {"split", split == report.splits.end() ? Json{} : Json(split->second)}};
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
  for (const Trial& trial : outcome.variants_host_to_host)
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
          {"reference", report.reference.empty() ? Json{} : Json(report.reference)},
          {"elapsed_us", report.seconds * 1e6},
          {"best", best_of(report)},
          {"workloads", workloads},
          {"crossovers", crossovers_json(report)},
          {"limits", report.peaks},
          {"notes", report.notes}};
}

}  // namespace

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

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
  return text_of({{"device", dry_run.device},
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
                  {"kernels", kernels}});
}

std::string best_json(const std::vector<Winner>& winners, const std::map<TrialId, double>& energies_j) {
  Json best = Json::array();
  for (const auto& [device, trial] : winners) {
    best.emplace_back(trial_json(device, trial))
        .update(energy_json(
            trial, energies_j.contains(trial.id) ? std::optional{energies_j.at(trial.id)} : std::nullopt));
  }
  return text_of({{"best", best}});
}

std::string list_json(const std::vector<DeviceInfo>& devices, const Families& families) {
  Json listed = Json::array();
  for (const Family* family : families) {
    listed.push_back({{"name", family->name()},
                      {"summary", family->description().summary},
                      {"precisions", family->description().precisions}});
  }
  return text_of({{"devices", devices}, {"families", listed}});
}

std::string family_json(const Family& family, const Space& space, const std::vector<Parameter>& pipeline) {
  Json settings = Json::array();
  for (const Setting& setting : family.description().settings) {
    Json& entry = settings.emplace_back(
        Json{{"name", setting.name}, {"summary", setting.summary}, {"default", setting.default_value}});
    if (setting.read) {
      entry["forms"] = setting.forms;
      continue;
    }
    entry.update(setting.choices.empty() ? Json{{"min", setting.min}, {"max", setting.max}}
                                         : Json{{"choices", setting.choices}});
  }
  Json variants = Json::array();
  for (const VariantSpace& variant : space) {
    Json constraints = Json::array();
    for (const Constraint& constraint : variant.constraints)
      constraints.push_back({{"name", constraint.name}, {"waived_by", constraint.waived_by}});
    variants.push_back({{"name", variant.name},
                        {"summary", variant.summary},
                        {"parameters", variant.parameters},
                        {"constraints", constraints}});
  }
  Json kernels = Json::array();
  for (const auto& [prefix, reads, writes] : family.description().kernel_flows)
    kernels.push_back({{"prefix", prefix}, {"reads", reads}, {"writes", writes}});
  return text_of({{"name", family.name()},
                  {"summary", family.description().summary},
                  {"precisions", family.description().precisions},
                  {"settings", settings},
                  {"variants", variants},
                  {"kernels", kernels},
                  {"pipeline", pipeline}});
}

std::string doctor_json(const std::vector<Checkup>& checkups) {
  Json checks = Json::array();
  for (const Checkup& checkup : checkups)
    checks.push_back({{"name", checkup.name}, {"status", checkup.health}, {"detail", checkup.detail}});
  return text_of({{"checks", checks}});
}

std::string export_json(const std::string& output, std::string_view format, std::size_t rows) {
  return text_of({{"output", output}, {"format", format}, {"rows", rows}});
}

std::string apply_json(const std::vector<std::string>& outputs, const Applier& applier, std::int64_t images,
                       const Numbers* numbers) {
  Json json{{"output", outputs.front()},
            {"outputs", outputs},
            {"device", applier.device()},
            {"workload", applier.workload()},
            {"config", applier.config()},
            {"tuned", applier.is_tuned()},
            {"images", images}};
  for (std::int64_t i = 0; numbers != nullptr && i < images * numbers->per_plane; ++i) {
    const double value = element_at(numbers->elements.data(), numbers->type, i);
    json["values"][i / numbers->per_plane].push_back(
        is_integer(numbers->type) ? Json(static_cast<std::uint64_t>(value)) : Json(value));
  }
  return text_of(json);
}

}  // namespace gtune
