#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ranges>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/intervals.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/wording.hpp"
#include "tuner/cli/output/explanation.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"

namespace gtune {
namespace {

template <class Row, class Extra>
Json totals_json(const std::vector<Row>& rows, const Extra& extra) {
  Json list = Json::array();
  for (const Row& row : rows) {
    Json entry{{"name", row.name},         {"count", row.count},   {"total_us", row.total_us},
               {"mean_us", row.mean_us()}, {"min_us", row.min_us}, {"max_us", row.max_us}};
    extra(row, entry);
    list.push_back(std::move(entry));
  }
  return list;
}

void add_totals(const Totals& totals, Json& json) {
  const auto nothing_more = [](const Total& /*row*/, Json& /*entry*/) {};
  json["kernels"] = totals_json(totals.kernels, [](const KernelTotal& kernel, Json& entry) {
    entry["launch"] = kernel.launch;
    entry["shapes"] = kernel.shapes;
  });
  json["copies"] = totals_json(totals.copies, [](const CopyTotal& copies, Json& entry) {
    entry["activity"] = copies.activity;
    entry["bytes"] = copies.bytes;
    entry["smallest_bytes"] = copies.smallest_bytes;
    entry["largest_bytes"] = copies.largest_bytes;
  });
  json["ranges"] = totals_json(totals.ranges,
                               [](const RangeTotal& range, Json& entry) { entry["card_us"] = range.gpu_us; });
  json["lines"] = totals_json(totals.lines, [](const LineTotal& line, Json& entry) {
    entry["file"] = line.site.source.file;
    entry["line"] = line.site.source.line;
    entry["operator"] = null_if_unset(line.site.framework_operator);
  });
  json["calls"] = totals_json(totals.calls, nothing_more);
  json["overheads"] = totals_json(totals.overheads, nothing_more);
}

Json counted_kernels_json(const std::optional<CounterReport>& report) {
  if (!report) return nullptr;
  Json kernels = Json::array();
  for (const KernelCounters& kernel : report->kernels)
    kernels.push_back({{"name", kernel.name},
                       {"launch", kernel.launch},
                       {"values", kernel.values},
                       {"lines", lines_json(hot_lines_of(kernel.code, 0))}});
  return kernels;
}

std::string ending_text(const Ending& ending) {
  if (ending.signal != 0)
    return fmt::format("killed by signal {} ({})", ending.signal, strsignal(ending.signal));
  return fmt::format("exit status {}", ending.exit_status);
}

std::string heading_text(const ProfileReport& report) {
  const Trace& trace = report.profile.trace;
  std::string text = printable(report.profile.program) + '\n';
  text += fmt::format(
      "{} traced{}, {}", format_time(in_us(trace.window.duration_ns())),
      trace.window.start_ns > 0 ? " from " + format_time(in_us(trace.window.start_ns)) + " on" : "",
      ending_text(report.profile.ending));
  if (trace.processes.size() > 1) text += fmt::format(", {} processes", trace.processes.size());
  if (trace.gpus.size() == 1) text += ", on " + printable(trace.gpus.front().device.name);
  text += '\n';
  for (std::size_t i = 0; trace.gpus.size() > 1 && i < trace.gpus.size(); ++i) {
    const DeviceInfo& gpu = trace.gpus[i].device;
    text += printable(fmt::format("{} ({}): {} of kernels and copies", gpu.name, gpu.uuid,
                                  format_time(report.analysis.totals.gpu_us[i]))) +
            '\n';
  }
  return text;
}

std::string caveats_text(const Trace& trace) {
  std::string text;
  for (const TracedProcess& process : trace.processes) {
    if (process.finished) continue;
    text += paragraph("Partial: ",
                      fmt::format("process {} ({}) did not end normally, so its last records are missing.",
                                  process.pid, process.name));
  }
  if (trace.lost_records > 0)
    text += paragraph("Partial: ", fmt::format("{} records were dropped or unfinished.", trace.lost_records));
  for (const std::string& warning : trace.warnings) text += paragraph("Warning: ", warning);
  return text;
}

std::string phases_table(const ProgramAnalysis& analysis) {
  Table table = table_of_breakdowns("");
  const auto add = [&](const char* phase, const TimeBreakdown& breakdown) {
    if (breakdown.total_us == 0) return;
    Cells row{phase, format_time(breakdown.total_us)};
    for (const std::optional<double> part_us : parts_in_us(breakdown))
      row.push_back(part_us ? format_share(*part_us / breakdown.total_us) : "not measured");
    table.add(std::move(row));
  };
  add("start-up", analysis.start_up);
  if (analysis.steady.breakdown)
    add(analysis.has_loop ? "steady state" : "work (no loop)", *analysis.steady.breakdown);
  add("wind-down", analysis.wind_down);
  return table.text();
}

/// The longest rows under a heading, or nothing if there are none.
template <class Row, class CellsOf>
std::string totals_table(const std::vector<Row>& rows, std::size_t most, const std::string& alignments,
                         const Cells& headings, const CellsOf& cells_of) {
  if (rows.empty()) return "";
  Table table{"rrr" + alignments};
  table.add({"total", "count", "mean"}, headings);
  for (std::size_t i = 0; i < std::min(most, rows.size()); ++i) {
    const Row& row = rows[i];
    table.add({format_time(row.total_us), std::to_string(row.count), format_time(row.mean_us())},
              cells_of(row));
  }
  return '\n' + table.text() +
         (rows.size() > most ? fmt::format("and {} more, which --all shows\n", rows.size() - most) : "");
}

std::vector<KernelTotal> with_short_names(std::vector<KernelTotal> kernels) {
  constexpr std::size_t kWidest = 76;
  std::vector<std::string> names;
  for (const KernelTotal& kernel : kernels) names.push_back(kernel.name);
  for (std::size_t i = 0; std::string & name : distinct_names(names, kWidest))
    kernels[i++].name = std::move(name);
  return kernels;
}

Cells kernel_cells(const KernelTotal& kernel) {
  if (!kernel.launch) return {"", "", kernel.name};
  return {fmt::format("{} x {}{}", kernel.launch->blocks(), kernel.launch->threads(),
                      kernel.shapes > 1 ? " (varies)" : ""),
          std::to_string(kernel.launch->registers), kernel.name};
}

Cells copy_cells(const CopyTotal& copies) {
  const bool migrates =
      copies.activity == Activity::kMigrationUp || copies.activity == Activity::kMigrationDown;
  const std::string smallest = format_bytes(copies.smallest_bytes);
  const std::string largest = format_bytes(copies.largest_bytes);
  return {
      smallest == largest ? largest : smallest + " to " + largest,
      copies.total_us > 0 ? format_number(static_cast<double>(copies.bytes) / copies.total_us / 1e3) : "-",
      migrates ? fmt::format("{} ({})", name(copies.activity), copies.name) : copies.name};
}

std::string totals_text(const Totals& totals, std::size_t most) {
  // JAX marks thousands of its own steps.
  std::vector<RangeTotal> ranges = totals.ranges;
  std::erase_if(ranges, [](const RangeTotal& range) {
    return range.name.starts_with("Xla") || range.name.starts_with("Thunk:");
  });
  const bool has_operators = std::ranges::any_of(
      totals.lines, [](const LineTotal& line) { return !line.site.framework_operator.empty(); });
  return totals_table(with_short_names(totals.kernels), most + 3, "rrl",
                      {"blocks x threads", "registers", "kernel"}, kernel_cells) +
         totals_table(totals.copies, most + 1, "rrl", {"size", "GB/s", "copy"}, copy_cells) +
         totals_table(totals.lines, most, "ll", {"work launched from", has_operators ? "operator" : ""},
                      [](const LineTotal& line) {
                        return Cells{line.name, line.site.framework_operator};
                      }) +
         totals_table(ranges, most, "rl", {"on the GPU", "NVTX range"},
                      [](const RangeTotal& range) {
                        return Cells{format_time(range.gpu_us), range.name};
                      }) +
         totals_table(totals.calls, most, "l", {"CUDA call"},
                      [](const Total& call) { return Cells{call.name}; });
}

std::string hot_lines_text(const std::optional<CounterReport>& report, std::size_t most) {
  constexpr double kLeastShare = 0.05;
  if (!report) return "";
  std::string text;
  for (const KernelCounters& kernel : report->kernels) {
    const std::vector<HotLine> lines = hot_lines_of(kernel.code, kLeastShare);
    Table table{"rll", {"samples", "line of " + short_name(kernel.name), "its warps are mostly"}};
    for (const HotLine& line : lines | std::views::take(most))
      table.add({format_share(line.share), line.source.text(), stall_text(line)});
    if (!lines.empty()) text += '\n' + table.text();
  }
  return text;
}

std::string overhead_text(const Totals& totals) {
  std::vector<std::string> parts;
  for (const Total& overhead : totals.overheads)
    parts.push_back(overhead.name + " " + format_time(overhead.total_us));
  return parts.empty() ? "" : paragraph("Overheads: ", fmt::format("{}.", fmt::join(parts, ", ")));
}

}  // namespace

std::string profile_json(const ProfileReport& report) {
  const Profile& profile = report.profile;
  const Trace& trace = profile.trace;
  const ProgramAnalysis& analysis = report.analysis;
  Json json = explanation_json(analysis.steady, report.most_findings);
  json["run"] = report.run;
  json["program"] = profile.program;
  json["exit_status"] = profile.ending.signal == 0 ? Json(profile.ending.exit_status) : Json{};
  json["signal"] = null_if_unset(profile.ending.signal);
  json["start_us"] = in_us(trace.window.start_ns);
  json["duration_us"] = in_us(trace.window.duration_ns());
  json["records"] = trace.events.size();
  json["lost_records"] = trace.lost_records;
  json["partial"] = is_partial(trace);
  json["notes"] = trace.warnings;
  for (const std::string& note : analysis.notes) json["notes"].push_back(note);
  if (const std::string why = why_no_work(report); !why.empty()) json["notes"].push_back(why);
  json["has_loop"] = analysis.has_loop;
  json["start_up"] = analysis.start_up;
  json["wind_down"] = analysis.wind_down;
  json["counters"] = counted_kernels_json(profile.counters);
  add_totals(analysis.totals, json);

  Json& processes = json["processes"] = Json::array();
  for (const TracedProcess& process : trace.processes)
    processes.push_back({{"pid", process.pid}, {"name", process.name}, {"finished", process.finished}});
  Json& gpus = json["cards"] = Json::array();
  for (std::size_t i = 0; i < trace.gpus.size(); ++i)
    gpus.push_back({{"device", trace.gpus[i].device}, {"card_us", analysis.totals.gpu_us[i]}});
  return text_of(json);
}

std::string why_no_work(const ProfileReport& report) {
  if (report.analysis.steady.breakdown) return "";
  const Trace& trace = report.profile.trace;
  if (!trace.warnings.empty()) return "No kernel or copy was recorded.";
  return trace.processes.empty()
             ? "The program never used CUDA, so there is nothing to profile."
             : "The program started CUDA, but ran no kernel or copy in the time that was traced.";
}

std::string profile_text(const ProfileReport& report) {
  const Trace& trace = report.profile.trace;
  const ProgramAnalysis& analysis = report.analysis;
  if (trace.processes.empty()) return caveats_text(trace) + why_no_work(report) + '\n';
  constexpr std::size_t kLeastRows = 5;
  std::string text = heading_text(report) + caveats_text(trace) + '\n' + phases_table(analysis) +
                     totals_text(analysis.totals, std::max(report.most_findings, kLeastRows)) +
                     hot_lines_text(report.profile.counters, kLeastRows) + overhead_text(analysis.totals) +
                     '\n';
  for (const std::string& note : analysis.notes) text += paragraph("Note: ", note);
  text += analysis.steady.breakdown ? findings_text(analysis.steady, report.most_findings)
                                    : why_no_work(report) + '\n';
  if (report.run) text += fmt::format("Stored as run {}.\n", static_cast<std::int64_t>(*report.run));
  return text;
}

}  // namespace gtune
