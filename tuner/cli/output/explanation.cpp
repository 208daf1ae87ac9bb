#include "tuner/cli/output/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/trial/explain_trial.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"
#include "profiler/analysis/trial/siblings.hpp"
#include "profiler/analysis/wording.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/terminal.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {
namespace {

std::string finding_text(std::size_t rank, const Finding& finding) {
  const std::string speedup = speedup_text(finding);
  std::string text =
      fmt::format("{}. {}{}{}\n", rank, name(finding.id), speedup.empty() ? "" : ": ", speedup);
  const auto add = [&](const std::string& heading, const std::string& words) {
    if (!words.empty()) text += paragraph("   " + heading, words);
  };
  add("", finding.claim);
  add("Change:  ", finding.advice);
  add("Where:   ", place_text(finding.place));
  add("Samples: ", lines_text(finding.lines));
  add("Numbers: ", evidence_text(finding));
  return text;
}

Json finding_json(const Finding& finding) {
  Json evidence = Json::array();
  for (const Evidence& item : finding.evidence)
    evidence.push_back(
        {{"name", item.name}, {"value", item.value}, {"unit", item.unit}, {"source", item.source}});
  const Place& place = finding.place;
  return {{"id", finding.id},
          {"claim", finding.claim},
          {"evidence", evidence},
          {"advice", finding.advice},
          {"gain", finding.speedup()},
          {"gain_source", finding.speedup_source},
          {"before_us", finding.before_us},
          {"after_us", finding.after_us},
          {"measured_by", finding.measured_by},
          {"where",
           {{"kernel", null_if_unset(place.kernel)},
            {"range", null_if_unset(place.range)},
            {"kernel_before", null_if_unset(place.kernel_before)},
            {"kernel_after", null_if_unset(place.kernel_after)},
            {"function", null_if_unset(place.function)},
            {"file", null_if_unset(place.source.file)},
            {"line", null_if_unset(place.source.line)},
            {"framework", null_if_unset(std::string{name(place.framework)})},
            {"operator", null_if_unset(place.framework_operator)}}},
          {"lines", lines_json(finding.lines)}};
}

std::int64_t number_of(TrialId id) { return static_cast<std::int64_t>(id); }

std::string label_of(const Trial& trial) {
  return trial.id == TrialId{} ? "Winner" : fmt::format("Trial {}", number_of(trial.id));
}

std::string times_text(const TrialRecords& records) {
  const Trial& trial = records.subject.trial;
  const Timing& timing = trial.result.timing;
  std::string text = fmt::format("{} a call (±{})", format_time(timing.median_us), uncertainty_text(timing));
  if (trial.workload.batch > 1) text += fmt::format(", {} a frame", format_time(frame_us(trial)));
  if (const auto bound = roofline_bound(trial, records.device, records.peaks))
    text +=
        fmt::format(", {} of the {} peak", format_share(bound->time_us / timing.median_us), bound->resource);
  return text;
}

std::string breakdown_text(const TimeBreakdown& breakdown, bool on_gpu) {
  std::vector<std::string> parts;
  constexpr std::array kNames{"upload", "compute", "download", "overlapped", "host", "idle"};
  for (std::size_t i = 0; const std::optional<double> time_us : parts_in_us(breakdown)) {
    const char* part = kNames.at(i++);
    if (time_us.value_or(0) >= breakdown.total_us / 200)
      parts.push_back(fmt::format("{} {}", part, format_share(*time_us / breakdown.total_us)));
  }
  return fmt::format("{}, of {} when traced{}", fmt::join(parts, ", "), format_time(breakdown.total_us),
                     on_gpu                ? " alone, outside the timed graph"
                     : breakdown.upload_us ? ""
                                           : "; copies not measured");
}

std::string trial_heading(const TrialRecords& records) {
  const Trial& trial = records.subject.trial;
  const Workload& workload = trial.workload;
  std::string text = paragraph(label_of(trial) + ": ", to_text(workload) + " on " + records.device.name) +
                     paragraph("  Config: ", to_text(trial.config));
  if (!is_ok(trial))
    return text +
           paragraph("  Failed: ", fmt::format("{}: {}", name(trial.result.status), trial.result.reason));
  text += paragraph("  Time:   ", times_text(records));
  const Siblings siblings{records};
  if (const auto& breakdown = siblings.subject().breakdown)
    text += paragraph("  Time breakdown: ", breakdown_text(*breakdown, is_on_gpu(trial)));
  if (const auto joules = per_frame(trial, siblings.subject().energy_j))
    text += paragraph("  Energy: ", format_energy(*joules) + " a frame, for the whole GPU");
  return text;
}

/// The trial that passed and is most like one that failed.
const Observed* nearest_passing(const Siblings& siblings) {
  const Trial& trial = siblings.subject().trial;
  return siblings.nearest(trial, [&](const Trial& other) { return other.workload == trial.workload; });
}

std::string others_text(const ExplainedTrial& explained) {
  const Siblings siblings{explained.records};
  const Trial& trial = siblings.subject().trial;
  std::vector<std::string> ways;
  const auto offer = [&](const char* flag, std::optional<TrialId> id, const std::string& what) {
    if (id && *id != trial.id) ways.push_back(fmt::format("{} {} {}", flag, number_of(*id), what));
  };
  if (const Observed* other = is_ok(trial) ? siblings.kernel_alone() : nearest_passing(siblings)) {
    offer("--trial", other->trial.id,
          is_ok(trial) ? "is its kernel alone" : "passed with " + changes(trial, other->trial));
  }
  offer("--against", explained.baseline, "compares it with the baseline");
  if (!explained.why_this_one.empty())
    ways.emplace_back("--size, --precision, --batch, --memory, --set and --baseline choose other trials");
  return ways.empty() ? "" : "\n" + paragraph("More: ", fmt::format("{}.", fmt::join(ways, "; ")));
}

Json subject_json(const TrialRecords& records) {
  const Trial& trial = records.subject.trial;
  Json json = trial_json(records.device, trial);
  json.update(energy_json(trial, Siblings{records}.subject().energy_j));
  json.update({{"status", trial.result.status}, {"reason", trial.result.reason}});
  if (!is_ok(trial)) {
    for (const char* time : {"time_us", "frame_us", "low_us", "high_us", "stop"}) json[time] = nullptr;
  }
  return json;
}

std::string verdict_text(const HeadToHead& result, const Trial& winner, const Trial& loser) {
  if (!is_ok(winner)) return "Neither passed.";
  if (!result.speedup)
    return fmt::format("{} wins, since trial {} did not pass.", label_of(winner), number_of(loser.id));
  const std::string gap =
      fmt::format("{:.2f}x as fast as trial {}{}", *result.speedup, number_of(loser.id),
                  winner.workload.batch == loser.workload.batch ? "" : ", frame for frame");
  return result.beyond_noise ? fmt::format("{} is {}, beyond noise.", label_of(winner), gap)
                             : fmt::format("{} is {}, which is within noise.", label_of(winner), gap);
}

}  // namespace

Json lines_json(const std::vector<HotLine>& lines) {
  Json list = Json::array();
  for (const HotLine& line : lines)
    list.push_back({{"file", line.source.file},
                    {"line", line.source.line},
                    {"share", line.share},
                    {"samples", line.samples}});
  return list;
}

std::string findings_text(const Explanation& explanation, std::size_t most) {
  const std::size_t shown = std::min(most, explanation.findings.size());
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += finding_text(i + 1, explanation.findings[i]);
  if (shown == 0)
    text += std::string{explanation.unjudged.empty() ? kNoFinding : kNoFindingButUnjudged} + '\n';
  if (shown < explanation.findings.size())
    text += fmt::format("--all shows {} more.\n", explanation.findings.size() - shown);
  for (const std::string& gap : explanation.unjudged) text += paragraph("Not judged: ", gap);
  return text;
}

Json explanation_json(const Explanation& explanation, std::size_t most) {
  const std::size_t shown = std::min(most, explanation.findings.size());
  Json findings = Json::array();
  for (std::size_t i = 0; i < shown; ++i) findings.push_back(finding_json(explanation.findings[i]));
  return {{"split", explanation.breakdown},
          {"findings", findings},
          {"more_findings", explanation.findings.size() - shown},
          {"unjudged", explanation.unjudged}};
}

std::string explained_text(const ExplainedTrial& explained, std::size_t most_findings) {
  std::string text = explained.why_this_one.empty() ? "" : paragraph("", explained.why_this_one);
  text += trial_heading(explained.records);
  if (is_ok(explained.records.subject.trial))
    text += "\n" + findings_text(explain_trial(explained.records), most_findings);
  return text + others_text(explained);
}

std::string explained_json(const ExplainedTrial& explained, std::size_t most_findings) {
  Json json = explanation_json(explain_trial(explained.records), most_findings);
  json["run"] = explained.run;
  json["trial"] = subject_json(explained.records);
  json["baseline"] = explained.baseline;
  return text_of(json);
}

std::string head_to_head_text(const TrialRecords& first, const TrialRecords& second,
                              std::size_t most_findings) {
  const HeadToHead result = head_to_head(first, second);
  const Trial& winner = (result.first_wins ? first : second).subject.trial;
  const Trial& loser = (result.first_wins ? second : first).subject.trial;
  Table table{"lrrl", {"", label_of(loser), label_of(winner), ""}};
  const auto or_dash = [](const std::string& value) { return value.empty() ? "-" : value; };
  for (const ConfigDifference& difference : result.differences)
    table.add({difference.name, or_dash(difference.from), or_dash(difference.to), ""});
  for (const auto& [slow, fast] : result.contrasts)
    table.add({slow.name, value_text(slow), value_text(fast), fmt::format("[{}]", name(slow.source))});

  std::string text =
      trial_heading(first) + trial_heading(second) + "\n" + verdict_text(result, winner, loser) + "\n";
  if (!result.differences.empty() || !result.contrasts.empty()) text += table.text();
  if (result.explanation.findings.empty()) return text;
  return fmt::format("{}\nWhat holds back trial {} and not trial {}:\n{}", text, number_of(loser.id),
                     number_of(winner.id), findings_text(result.explanation, most_findings));
}

std::string head_to_head_json(const TrialRecords& first, const TrialRecords& second,
                              std::size_t most_findings) {
  const HeadToHead result = head_to_head(first, second);
  Json differences = Json::array();
  for (const auto& [name, from, to] : result.differences)
    differences.push_back({{"name", name}, {"loser", null_if_unset(from)}, {"winner", null_if_unset(to)}});
  Json contrasts = Json::array();
  for (const auto& [slow, fast] : result.contrasts) {
    contrasts.push_back({{"name", slow.name},
                         {"loser", slow.value},
                         {"winner", fast.value},
                         {"unit", slow.unit},
                         {"source", slow.source}});
  }
  Json json = explanation_json(result.explanation, most_findings);
  json.update({{"trial", subject_json(first)},
               {"against", subject_json(second)},
               {"winner", (result.first_wins ? first : second).subject.trial.id},
               {"gain", result.speedup},
               {"beyond_noise", result.beyond_noise},
               {"differences", differences},
               {"contrasts", contrasts}});
  return text_of(json);
}

}  // namespace gtune
