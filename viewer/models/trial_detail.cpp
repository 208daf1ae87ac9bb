#include <fmt/core.h>

#include "common/shell.hpp"
#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/trial/explain_trial.hpp"
#include "viewer/models/content.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

Chart samples_chart(const Timing& timing, Colour colour) {
  Chart chart{"Samples", "", {"sample number"}, {"time per call", Quantity::kMicroseconds}};
  Series samples{"", colour, Style::kDots};
  for (const double sample_us : timing.samples_us)
    samples.points.push_back(
        {static_cast<double>(samples.points.size() + 1), sample_us, {format_time(sample_us)}});
  const Span x{0, static_cast<double>(std::max<std::size_t>(samples.points.size(), 4) + 1)};
  chart.x.range = x;
  const auto level = [&](const char* title, double time_us, Style style) {
    chart.series.push_back({title, {Ink::kPlain}, style, {{x.low, time_us}, {x.high, time_us}}});
  };
  level("median", timing.median_us, Style::kLine);
  level("95% interval", timing.low_us, Style::kDashes);
  level("95% interval", timing.high_us, Style::kDashes);
  chart.series.push_back(std::move(samples));
  return chart;
}

TextTable facts_of(const DeviceTrial& stored) {
  const auto& [device, trial] = stored;
  const Timing& timing = trial.result.timing;
  const Conditions& conditions = trial.result.conditions;
  TextTable table{
      "", "ll", {}, {{"Workload", shape_text(trial.workload)}, {"Configuration", to_text(trial.config)}}};
  const auto add = [&](const char* what, const std::string& text) { table.rows.push_back({what, text}); };
  if (trial.result.status == Status::kOk) {
    add("One call",
        fmt::format("{} ({} to {}); {} samples of {} calls, {}, {} L2", format_time(timing.median_us),
                    format_time(timing.low_us), format_time(timing.high_us), timing.samples_us.size(),
                    timing.calls_per_sample, name(timing.stop), name(trial.cache)));
  }
  if (trial.result.device_bytes > 0) add("GPU memory", format_bytes(trial.result.device_bytes));
  if (conditions.sm_clock_mhz) {
    const std::string throttling = conditions.throttling.value_or("");
    add("Clock", fmt::format("{} MHz{}{}", *conditions.sm_clock_mhz,
                             throttling.empty() ? "" : ", throttled by ", throttling));
  }
  add("Measured", fmt::format("{} on {}, {}", trial.measured_at, device.name, trial.compiler));
  return table;
}

TextTable compiler_figures(const Trial& trial) {
  TextTable table{"From the compiler", "lrrr", {"Kernel", "Registers", "Spills", "Static shared"}};
  const auto bytes = [](std::optional<int> count) { return count ? format_bytes(*count) : "unknown"; };
  for (const KernelReport& kernel : trial.kernels) {
    std::string title = short_name(kernel.name);
    for (const auto& [shape, count] : kernel.launches)
      title += fmt::format("\n{} × {}", count, launch_text(shape));
    table.rows.push_back({title, kernel.registers ? std::to_string(*kernel.registers) : "unknown",
                          bytes(kernel.spill_bytes), bytes(kernel.static_shared_bytes)});
  }
  return table;
}

}  // namespace

TrialDetail detail_of(const SweepView& sweep, const TrialBrief& trial) {
  const DeviceTrial stored = sweep.store().trial(trial.id).value();
  const bool passed = trial.status == Status::kOk;
  TrialDetail detail{
      fmt::format("Trial {}: {}", static_cast<std::int64_t>(trial.id),
                  passed ? format_time(sweep.frame_us(trial)) + " a frame" : std::string{name(trial.status)}),
      stored.trial.result.reason,
      {facts_of(stored)}};
  if (!stored.trial.kernels.empty()) detail.tables.push_back(compiler_figures(stored.trial));
  if (const auto counters = sweep.store().counters(trial.id)) detail.counters = counter_tables(*counters);
  if (!passed) return detail;
  detail.samples = samples_chart(stored.trial.result.timing, sweep.colour_of(trial));
  detail.findings = cards_of(explain_trial(sweep.records_of(trial)), trial.id, !sweep.is_on_cpu(trial));
  return detail;
}

std::string command_for(const TrialIndex& index, const TrialBrief& trial, const Run& measured_by) {
  const Workload& workload = index.workloads[trial.workload];
  if (is_imported(workload)) return measured_by.command;
  const bool on_cpu = index.devices[trial.device].kind == DeviceKind::kCpu;
  std::string command = "gtune sweep " + shell_quoted(workload.family);
  const auto add = [&](const std::string& flag, const std::string& value) {
    command += " " + flag + " " + shell_quoted(value);
  };
  const RunOptions& options = measured_by.options;
  command += on_cpu ? " --cpu" : " --gpu " + shell_quoted(options.gpu);
  // An image sets the size.
  if (!options.input) add("--size", to_text(workload.size));
  add("--precision", std::string{name(workload.precision)});
  add("--batch", std::to_string(workload.batch));
  if (!on_cpu) add("--memory", std::string{name(trial.memory)});
  for (const Values& values : {workload.settings, index.config_of(trial)}) {
    for (const auto& [parameter, value] : values) {
      if (parameter != "memory") add("--set", parameter + "=" + to_text(value));
    }
  }
  if (options.input) add("--input", *options.input);
  if (options.input_axes) add("--axes", *options.input_axes);
  if (options.seed != kDefaultSeed) add("--seed", std::to_string(options.seed));
  if (options.cache != Cache::kWarm) add("--cache", std::string{name(options.cache)});
  if (options.max_memory) add("--max-memory", *options.max_memory);
  return command + " --fresh";
}

}  // namespace gtune::viewer
