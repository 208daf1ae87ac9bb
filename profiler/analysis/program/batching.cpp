// Finds a loop on the host that launches one tiny grid for each item of an array.
#include <algorithm>
#include <map>
#include <set>

#include "common/symbol_names.hpp"
#include "profiler/analysis/program/program_rules.hpp"

namespace gtune {
namespace {

constexpr double kFewestIterations = 3;

/// The launches of one kernel in one shape.
struct GridTotal {
  double count = 0;
  double threads = 0;  ///< Of each.
  double time_us = 0;
  bool is_tiny = false;
  std::vector<std::string> parameters;
  std::set<std::uint64_t> operand_lists;
  const Operands* last_operands = nullptr;
  bool shares_buffers = false;  ///< With its previous launch, other than as an input of both.
};

void add_operands(GridTotal& grid, const std::string& kernel, const Operands& operands) {
  const Operands* last = std::exchange(grid.last_operands, &operands);
  if (last == nullptr) grid.parameters = parameters_of(kernel);
  if (last == nullptr || grid.shares_buffers) return;
  for (const Operand& operand : operands) {
    const auto shared = std::ranges::find(*last, operand.address, &Operand::address);
    if (shared == last->end()) continue;
    grid.shares_buffers |=
        shared->parameter != operand.parameter || !is_input_parameter(grid.parameters, operand.parameter);
  }
}

/// How many launches one grid could replace. The steps of a simulation are launched in a row too, but each of
/// those works on all of the data. So either each launch has buffers of its own, or the row's grids together
/// are as large as that of another kernel in the loop.
std::optional<double> row_length(const GridTotal& row, const std::map<std::uint32_t, GridTotal>& grids) {
  constexpr double kShortestRow = 16;
  if (!row.is_tiny || row.count < kShortestRow) return std::nullopt;
  if (const auto items = static_cast<double>(row.operand_lists.size());
      !row.shares_buffers && items >= kShortestRow)
    return items;
  for (const auto& [label, whole] : grids) {
    const double length = row.count / whole.count;
    const double ratio = length * row.threads / whole.threads;
    if (length >= kShortestRow && ratio > 0.5 && ratio < 2) return length;
  }
  return std::nullopt;
}

}  // namespace

Verdict judge_batching(const CallFacts& facts, const Windows& steady) {
  constexpr double kTinyPart = 0.05;
  const LinkedTrace& trace = facts.trace;
  const Trace& program = trace.trace();
  Verdict finding = judge_launches(facts);
  // A framework's stack of all the steps of a loop looks like the whole array.
  if (!finding || trace.framework() != Framework::kNone) return {};
  // A multiprocessor holds about 2,048 threads.
  const double gpu_threads = 2048.0 * program.gpus[0].device.processors;
  std::map<std::uint32_t, GridTotal> by_label;
  for (const TraceEvent& event : trace.events()) {
    const EventLabel& label = program.label_of(event);
    if (!label.launch || !starts_within(steady, event)) continue;
    GridTotal& grid = by_label[event.label];
    ++grid.count;
    grid.threads = static_cast<double>(label.launch->blocks() * label.launch->threads());
    grid.time_us += in_us(event.duration_ns());
    grid.is_tiny = grid.threads < kTinyPart * gpu_threads;
    if (const TraceEvent* call = trace.call_of(event); call != nullptr && call->memory != 0) {
      grid.operand_lists.insert(call->memory);
      add_operands(grid, label.name, program.operands[call->memory]);
    }
  }
  // Each shape is compared with every other, and a loop that is worth batching has few.
  constexpr std::size_t kMostShapes = 1000;
  std::erase_if(by_label, [](const auto& grid) { return grid.second.count < kFewestIterations; });
  if (by_label.size() > kMostShapes) return {};
  const TimeAttribution& attribution = facts.attribution;
  double saved_launches = 0;
  double kernels_us = attribution.compute_us();
  for (const auto& [label, row] : by_label) {
    const double left = 1 / row_length(row, by_label).value_or(1);
    saved_launches += row.count * (1 - left);
    kernels_us -= row.time_us * (1 - std::clamp(row.threads / gpu_threads, left, 1.0));
  }
  const double launches_left = 1 - saved_launches / static_cast<double>(attribution.launches);
  if (launches_left > 0.5) return {};
  const double launching_us =
      attribution.compute_us() + attribution.gaps_between_kernels_us() + facts.work_among(Cause::kLaunch);
  finding->evidence.push_back({"the time with a CUDA graph", finding->after_us, Unit::kMicroseconds});
  finding->after_us = std::min(finding->after_us, attribution.total_us - launching_us +
                                                      std::max(kernels_us, launching_us * launches_left));
  finding->claim += " Most of them have a tiny grid, and seem to handle one item each.";
  finding->advice =
      "If these launches do not depend on each other, make them one launch, and let blockIdx pick the item. "
      "If they do, capture them once in a CUDA graph, which gains less and keeps the arguments that it was "
      "captured with.";
  return finding;
}

}  // namespace gtune
