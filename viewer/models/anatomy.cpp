#include "viewer/models/pages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/symbol_names.hpp"
#include "common/units.hpp"

namespace gtune::viewer {
namespace {

const char* place_of(Activity activity) {
  if (activity == Activity::kKernel || activity == Activity::kDeviceCopy || activity == Activity::kPageFault)
    return "GPU";
  if (activity == Activity::kUpload || activity == Activity::kMigrationUp) return "host → GPU";
  return activity == Activity::kDownload || activity == Activity::kMigrationDown ? "GPU → host" : "host";
}

TextTable steps_of(const Trace& trace) {
  struct Step {
    const EventLabel* label;
    std::int64_t count = 0;
    double total_us = 0;
    std::int64_t bytes = 0;
  };
  std::vector<Step> steps;
  for (const TraceEvent& event : trace.events) {
    const EventLabel& label = trace.label_of(event);
    if (label.activity == Activity::kOverhead) continue;
    auto step = std::ranges::find(steps, &label, &Step::label);
    if (step == steps.end()) step = steps.insert(step, {&label});
    *step = {&label, step->count + 1, step->total_us + in_us(event.duration_ns()), step->bytes + event.bytes};
  }
  std::ranges::stable_partition(
      steps, [](const Step& step) { return place_of(step.label->activity) != std::string_view{"host"}; });
  TextTable table{"What ran where, in the winner's traced call",
                  "lllrrr",
                  {"Where", "Kind", "What", "Times", "Total", "Moved"}};
  for (const auto& [label, count, total_us, bytes] : steps) {
    table.rows.push_back({place_of(label->activity), std::string{name(label->activity)},
                          label->activity == Activity::kKernel ? short_name(label->name) : label->name,
                          std::to_string(count), format_time(total_us),
                          bytes > 0 ? format_bytes(bytes) : ""});
  }
  return table;
}

TextTable kernels_of(const Trial& trial, const std::vector<KernelUse>& uses) {
  TextTable table{
      "Each kernel's inputs and outputs", "llll", {"Kernel", "Reads", "Writes", "Launches in one call"}};
  for (const KernelReport& kernel : trial.kernels) {
    // A function has kernels that run only for other values of its small arguments.
    if (!trial.verification.source_map.files.empty() && kernel.launches.empty()) continue;
    const auto use =
        std::ranges::find_if(uses, [&](const KernelUse& one) { return kernel.name.starts_with(one.prefix); });
    std::string launches;
    for (const auto& [shape, count] : kernel.launches)
      launches += fmt::format("{}{} × {}", launches.empty() ? "" : "\n", count, launch_text(shape));
    KernelUse stated = use == uses.end() ? KernelUse{"", "not stated", "not stated"} : *use;
    if (const MappedKernel* generated = mapped_kernel(trial.verification.source_map, kernel.name)) {
      stated.reads = fmt::format("{}", fmt::join(generated->inputs, ", "));
      stated.writes = fmt::format("{}", fmt::join(generated->outputs, ", "));
    }
    table.rows.push_back({short_name(kernel.name), stated.reads, stated.writes, launches});
  }
  if (is_whole_program(trial.workload)) return table;
  table.rows.push_back({"The whole call", format_bytes(trial.work.input_bytes),
                        format_bytes(trial.work.output_bytes),
                        trial.kernels.empty() ? "none: it all runs on the host" : ""});
  return table;
}

}  // namespace

std::vector<TextTable> anatomy_of(const SweepView& sweep, const TrialBrief& trial,
                                  const std::vector<KernelUse>& uses) {
  std::vector<TextTable> tables;
  if (const auto trace = sweep.store().trace(trial.id)) tables.push_back(steps_of(*trace));
  tables.push_back(kernels_of(sweep.store().trial(trial.id).value().trial, uses));
  return tables;
}

TextTable winners_table(const SweepView& sweep) {
  TextTable table{"Every workload's best time per frame", "l", {"Workload"}};
  const auto time_of = [&](const TrialBrief* trial) {
    return trial == nullptr || !sweep.may_win(*trial) ? "" : format_time(sweep.frame_us(*trial));
  };
  for (const std::uint32_t workload : sweep.workloads()) {
    std::vector<std::string>& cells =
        table.rows.emplace_back(1, shape_text(sweep.index().workloads[workload]));
    if (sweep.on_gpu()) {
      for (const CallerMemory memory : every<CallerMemory>())
        cells.push_back(time_of(sweep.best_for(workload, memory)));
    }
    cells.push_back(time_of(sweep.on_gpu() ? sweep.cpu_winner(workload) : sweep.winner(workload)));
  }
  if (sweep.on_gpu())
    table.headings.insert(table.headings.end(), {"On the GPU", "Pageable", "Pinned", "Managed"});
  table.headings.emplace_back("CPU");
  table.alignments.resize(table.headings.size(), 'r');
  return table;
}

}  // namespace gtune::viewer
