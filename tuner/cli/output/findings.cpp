#include "tuner/cli/output/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "db/records/json_support.hpp"
#include "profiler/analysis/wording.hpp"
#include "tuner/cli/output/table.hpp"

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
  add("Numbers: ", evidence_text(finding));
  return text;
}

Json finding_json(const Finding& finding) {
  Json evidence = Json::array();
  for (const Evidence& item : finding.evidence)
    evidence.push_back(
        {{"name", item.name}, {"value", item.value}, {"unit", item.unit}, {"source", item.source}});
  const auto known = [](const std::string& text) { return text.empty() ? Json{} : Json(text); };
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
           {{"kernel", known(place.kernel)},
            {"range", known(place.range)},
            {"kernel_before", known(place.kernel_before)},
            {"kernel_after", known(place.kernel_after)},
            {"function", known(place.function)}}}};
}

}  // namespace

std::string findings_text(const Explanation& explanation, std::size_t most) {
  const std::size_t shown = std::min(most, explanation.findings.size());
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += finding_text(i + 1, explanation.findings[i]);
  if (shown == 0) text += std::string{kNoFinding} + '\n';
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

}  // namespace gtune
