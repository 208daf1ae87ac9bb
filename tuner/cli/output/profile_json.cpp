#include "db/records/json_support.hpp"
#include "profiler/analysis/intervals.hpp"
#include "tuner/cli/output/findings.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/profile_report.hpp"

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
  json["calls"] = totals_json(totals.calls, nothing_more);
  json["overheads"] = totals_json(totals.overheads, nothing_more);
}

Json counted_kernels_json(const std::optional<CounterReport>& report) {
  if (!report) return nullptr;
  Json kernels = Json::array();
  for (const KernelCounters& kernel : report->kernels)
    kernels.push_back({{"name", kernel.name}, {"launch", kernel.launch}, {"values", kernel.values}});
  return kernels;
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
  json["signal"] = profile.ending.signal != 0 ? Json(profile.ending.signal) : Json{};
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

}  // namespace gtune
