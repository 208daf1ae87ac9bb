#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "common/shell.hpp"
#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/trial/explain_trial.hpp"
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

bool is_own_column(const Choice& choice) { return choice.name == "variant" || choice.name == "memory"; }

/// A word with `=` must be a whole choice, setting or batch. Any other may be part of one, or of a status or
/// stage.
void keep_matches(Briefs& trials, const TrialIndex& index, const std::string& word) {
  const bool is_exact = word.find('=') != std::string::npos && word.back() != '=';
  const auto matches = [&](const std::string& text) {
    return (" " + text + " ").find(is_exact ? " " + word + " " : word) != std::string::npos;
  };
  std::vector<bool> by_choice;
  std::vector<bool> by_workload;
  for (const auto& [name, value] : index.choices) by_choice.push_back(matches(name + "=" + to_text(value)));
  for (const Workload& workload : index.workloads) by_workload.push_back(matches(shape_text(workload)));
  std::erase_if(trials, [&](const TrialBrief* trial) {
    const bool found = by_workload[trial->workload] ||
                       std::ranges::any_of(trial->choices, [&](std::uint32_t i) { return by_choice[i]; }) ||
                       name(trial->status).find(word) != std::string::npos || name(trial->stage) == word ||
                       (word == "failed" && trial->status != Status::kOk);
    return !found;
  });
}

void sort_trials(Briefs& trials, const SweepView& sweep, const TrialQuery& query) {
  const TrialIndex& index = sweep.index();
  // Trials with nothing to show in a column come last in either direction.
  const auto by = [&](const auto& key_of, bool needs_a_time = false) {
    const auto end = needs_a_time
                         ? std::ranges::stable_partition(
                               trials, [](const TrialBrief* trial) { return trial->status == Status::kOk; })
                               .begin()
                         : trials.end();
    // Sorting a contiguous copy of the keys is several times faster than sorting through the trials.
    std::vector<std::pair<decltype(key_of(**end)), const TrialBrief*>> keyed;
    for (auto trial = trials.begin(); trial != end; ++trial) keyed.emplace_back(key_of(**trial), *trial);
    std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
      return query.descending ? b.first < a.first : a.first < b.first;
    });
    std::ranges::transform(keyed, trials.begin(), [](const auto& entry) { return entry.second; });
  };
  switch (query.sorted_by) {
    case TrialColumn::kTrial:
      return by([](const TrialBrief& trial) { return trial.id; });
    case TrialColumn::kTime:
      return by([&](const TrialBrief& trial) { return sweep.frame_us(trial); }, true);
    case TrialColumn::kSpread:
      return by([](const TrialBrief& trial) { return (trial.high_us - trial.low_us) / trial.median_us; },
                true);
    case TrialColumn::kStatus:
      return by([](const TrialBrief& trial) { return trial.status; });
    case TrialColumn::kVariant:
      return by([&](const TrialBrief& trial) { return std::string_view{sweep.variant_of(trial)}; });
    case TrialColumn::kMemory:
      return by([](const TrialBrief& trial) { return trial.memory; });
    case TrialColumn::kStage:
      return by([](const TrialBrief& trial) { return trial.stage; });
    case TrialColumn::kError:
      return by([](const TrialBrief& trial) {
        return std::isnan(trial.error.value_or(0)) ? HUGE_VAL : trial.error.value_or(-1);
      });
    case TrialColumn::kWorkload:
      return by(
          [&](const TrialBrief& trial) { return std::ranges::find(sweep.workloads(), trial.workload); });
    case TrialColumn::kParameters:
      break;
  }
  std::stable_sort(trials.begin(), trials.end(), [&](const TrialBrief* a, const TrialBrief* b) {
    if (query.descending) std::swap(a, b);
    return std::ranges::lexicographical_compare(
        a->choices, b->choices, [&](std::uint32_t i, std::uint32_t j) {
          return i != j && std::tie(index.choices[i].name, index.choices[i].value) <
                               std::tie(index.choices[j].name, index.choices[j].value);
        });
  });
}

std::string call_flags(const Values& settings) {
  std::string flags;
  for (int position = 1; settings.contains(fmt::format("arg{}", position)); ++position)
    flags += " --arg " + shell_quoted(to_text(settings.at(fmt::format("arg{}", position))));
  flags +=
      " --nargout " + (settings.contains("nargout") ? shell_quoted(to_text(settings.at("nargout"))) : "1");
  if (settings.contains("math")) flags += " --strict-math";
  return settings.contains(kDoublesSetting) ? flags + " --precision f32" : flags;
}

}  // namespace

TrialDetail detail_of(const SweepView& sweep, const TrialBrief& trial) {
  const DeviceTrial stored = sweep.store().trial(trial.id).value();
  TrialDetail detail{sweep.title_of(trial), stored.trial.result.reason, {facts_of(stored)}};
  if (!stored.trial.kernels.empty()) detail.tables.push_back(compiler_figures(stored.trial));
  if (const auto counters = sweep.store().counters(trial.id)) detail.counters = counter_tables(*counters);
  if (trial.status != Status::kOk) return detail;
  detail.samples = samples_chart(stored.trial.result.timing, sweep.colour_of(trial));
  detail.findings = cards_of(explain_trial(sweep.records_of(trial)), trial.id, !sweep.is_on_cpu(trial));
  return detail;
}

std::string command_for(const TrialIndex& index, const TrialBrief& trial, const Run& measured_by) {
  const Workload& workload = index.workloads[trial.workload];
  if (!is_of_family(workload)) return measured_by.command;
  const bool on_cpu = index.devices[trial.device].kind == DeviceKind::kCpu;
  std::string command = "gtune sweep " + shell_quoted(workload.family);
  const auto add = [&](const std::string& flag, const std::string& value) {
    command += " " + flag + " " + shell_quoted(value);
  };
  const RunOptions& options = measured_by.options;
  command += on_cpu ? " --cpu" : " --gpu " + shell_quoted(options.gpu);
  Values settings = workload.settings;
  if (is_call(workload)) {
    command += call_flags(std::exchange(settings, {}));
  } else {
    // An image sets the size.
    if (!options.input) add("--size", to_text(workload.size));
    add("--precision", std::string{name(workload.precision)});
  }
  add("--batch", std::to_string(workload.batch));
  if (!on_cpu) add("--memory", std::string{name(trial.memory)});
  for (const Values& values : {settings, index.config_of(trial)}) {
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

std::string TrialList::cell(std::size_t row, TrialColumn column) const {
  const TrialBrief& trial = *rows.at(row);
  const Workload& workload = index->workloads[trial.workload];
  const bool passed = trial.status == Status::kOk;
  switch (column) {
    case TrialColumn::kTrial:
      return std::to_string(static_cast<std::int64_t>(trial.id));
    case TrialColumn::kTime:
      return passed ? format_time(trial.median_us / static_cast<double>(workload.batch)) : "";
    case TrialColumn::kSpread:
      return passed ? fmt::format("{:.1f}%", 50 * (trial.high_us - trial.low_us) / trial.median_us) : "";
    case TrialColumn::kStatus:
      return std::string{name(trial.status)};
    case TrialColumn::kVariant: {
      const Value* variant = index->value_of(trial, "variant");
      return variant == nullptr ? "" : brief(*variant);
    }
    case TrialColumn::kMemory:
      return std::string{name(trial.memory)};
    case TrialColumn::kStage:
      return std::string{name(trial.stage)};
    case TrialColumn::kError:
      return trial.error ? fmt::format("{:.2g}", *trial.error) : "";
    case TrialColumn::kWorkload:
      return shape_text(workload);
    case TrialColumn::kParameters:
      break;
  }
  Config others;
  for (const std::uint32_t choice : trial.choices) {
    if (!is_own_column(index->choices[choice]))
      others.emplace(index->choices[choice].name, index->choices[choice].value);
  }
  return to_text(others);
}

Content trials_page(const SweepFocus& focus, const Picks& picks, const TrialQuery& query) {
  const SweepView& sweep = focus.sweep;
  Content content;
  const bool whole_run =
      content.pick(picks, "Trials of", {"this workload", "the whole run"}) == "the whole run";
  TrialList list{sweep.shared_index(), whole_run ? sweep.trials() : sweep.trials_of(focus.workload)};
  list.query = query;
  list.unfiltered = list.rows.size();
  std::istringstream words{query.filter};
  for (std::string word; words >> word;) keep_matches(list.rows, sweep.index(), word);
  sort_trials(list.rows, sweep, query);
  content.trials = std::move(list);
  content.detail = detail_of(sweep, *focus.selected);
  return content;
}

}  // namespace gtune::viewer
