#include "tuner/cli/output/profile_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/intervals.hpp"
#include "tuner/cli/output/findings.hpp"
#include "tuner/cli/output/table.hpp"

namespace gtune {
namespace {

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
  Table table{"lrrrrrrr"};
  table.add({"", "total", "upload", "compute", "download", "overlapped", "in CUDA calls", "idle"});
  const auto add = [&](const char* phase, const TimeBreakdown& breakdown) {
    if (breakdown.total_us == 0) return;
    std::vector<std::string> row{phase, format_time(breakdown.total_us)};
    for (const std::optional<double> part_us :
         {breakdown.upload_us, std::optional{breakdown.compute_us}, breakdown.download_us,
          breakdown.overlapped_us, std::optional{breakdown.host_us}, std::optional{breakdown.idle_us}}) {
      row.push_back(part_us ? format_share(*part_us / breakdown.total_us) : "not measured");
    }
    table.add(std::move(row));
  };
  add("start-up", analysis.start_up);
  if (analysis.steady.breakdown)
    add(analysis.has_loop ? "steady state" : "work (no loop)", *analysis.steady.breakdown);
  add("wind-down", analysis.wind_down);
  return table.text();
}

/// The longest rows under a heading, or nothing if there are none.
template <class Row, class Cells>
std::string totals_table(const std::vector<Row>& rows, std::size_t most, Table table,
                         std::vector<std::string> heading, const Cells& cells) {
  if (rows.empty()) return "";
  table.add(std::move(heading));
  for (std::size_t i = 0; i < std::min(most, rows.size()); ++i) {
    std::vector<std::string> row{format_time(rows[i].total_us), std::to_string(rows[i].count),
                                 format_time(rows[i].mean_us())};
    for (std::string& cell : cells(rows[i])) row.push_back(std::move(cell));
    table.add(std::move(row));
  }
  return '\n' + table.text() +
         (rows.size() > most ? fmt::format("and {} more, which --all shows\n", rows.size() - most) : "");
}

using Cells = std::vector<std::string>;

Cells kernel_cells(const KernelTotal& kernel) {
  constexpr std::size_t kWidest = 76;
  if (!kernel.launch) return {"", "", short_name(kernel.name, kWidest)};
  return {fmt::format("{} x {}{}", kernel.launch->blocks(), kernel.launch->threads(),
                      kernel.shapes > 1 ? " (varies)" : ""),
          std::to_string(kernel.launch->registers), short_name(kernel.name, kWidest)};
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
  return totals_table(totals.kernels, most + 3, Table{"rrrrrl"},
                      {"total", "count", "mean", "blocks x threads", "registers", "kernel"}, kernel_cells) +
         totals_table(totals.copies, most + 1, Table{"rrrrrl"},
                      {"total", "count", "mean", "size", "GB/s", "copy"}, copy_cells) +
         totals_table(totals.ranges, most, Table{"rrrrl"},
                      {"total", "count", "mean", "on the GPU", "NVTX range"},
                      [](const RangeTotal& range) {
                        return Cells{format_time(range.gpu_us), range.name};
                      }) +
         totals_table(totals.calls, most, Table{"rrrl"}, {"total", "count", "mean", "CUDA call"},
                      [](const Total& call) { return Cells{call.name}; });
}

std::string overhead_text(const Totals& totals) {
  std::vector<std::string> parts;
  for (const Total& overhead : totals.overheads)
    parts.push_back(overhead.name + " " + format_time(overhead.total_us));
  return parts.empty() ? "" : paragraph("Overheads: ", fmt::format("{}.", fmt::join(parts, ", ")));
}

}  // namespace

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
                     overhead_text(analysis.totals) + '\n';
  for (const std::string& note : analysis.notes) text += paragraph("Note: ", note);
  text += analysis.steady.breakdown ? findings_text(analysis.steady, report.most_findings)
                                    : why_no_work(report) + '\n';
  if (report.run) text += fmt::format("Stored as run {}.\n", static_cast<std::int64_t>(*report.run));
  return text;
}

}  // namespace gtune
