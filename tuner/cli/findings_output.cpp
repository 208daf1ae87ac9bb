#include "tuner/cli/findings_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "db/records/json_support.hpp"
#include "db/records/names.hpp"
#include "db/records/units.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/table.hpp"

namespace gtune {
namespace {

std::string place_text(const Place& place) {
  std::vector<std::string> parts;
  const auto add = [&](const char* words, const std::string& text) {
    if (!text.empty()) parts.push_back(fmt::format("{} {}", words, text));
  };
  add("kernel", short_name(place.kernel));
  add("in range", place.range);
  add("after", short_name(place.kernel_before));
  add("before", short_name(place.kernel_after));
  add("called from", place.function);
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string gain_text(const Finding& finding) {
  if (finding.after_us >= finding.before_us) return "";
  const std::string trial =
      finding.measured_by ? fmt::format(" in trial {}", static_cast<std::int64_t>(*finding.measured_by)) : "";
  return fmt::format(": {:.{}f}x, {} to {} ({}{})", finding.gain(), finding.gain() < 9.995 ? 2 : 1,
                     format_time(finding.before_us), format_time(finding.after_us), name(finding.gain_source),
                     trial);
}

std::string finding_text(std::size_t rank, const Finding& finding) {
  std::vector<std::string> numbers;
  for (const Evidence& evidence : finding.evidence)
    numbers.push_back(fmt::format("{} {} [{}]", evidence.name, value_text(evidence), name(evidence.source)));
  std::string text = fmt::format("{}. {}{}\n", rank, name(finding.id), gain_text(finding));
  const auto add = [&](const std::string& heading, const std::string& words) {
    if (!words.empty()) text += paragraph("   " + heading, words);
  };
  add("", finding.claim);
  add("Change:  ", finding.advice);
  add("Where:   ", place_text(finding.place));
  add("Numbers: ", fmt::format("{}", fmt::join(numbers, "; ")));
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
          {"gain", finding.gain()},
          {"gain_source", finding.gain_source},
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

std::string value_text(const Evidence& evidence) {
  switch (evidence.unit) {
    case Unit::kMicroseconds:
      return format_time(evidence.value);
    case Unit::kBytes:
      return format_bytes(std::llround(evidence.value));
    case Unit::kFraction:
      return format_share(evidence.value);
    case Unit::kGigabytesPerSecond:
    case Unit::kMegahertz:
      return fmt::format("{} {}", format_number(evidence.value), name(evidence.unit));
    case Unit::kCount:
      break;
  }
  return format_number(evidence.value);
}

std::size_t findings_wanted(const Flags& flags) {
  constexpr std::int64_t kAll = 1'000'000;
  return static_cast<std::size_t>(flags.all ? kAll
                                            : parse_integer("--top", flags.top.value_or("5"), 1, kAll));
}

std::string findings_text(const Explanation& explanation, std::size_t most) {
  const std::size_t shown = std::min(most, explanation.findings.size());
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += finding_text(i + 1, explanation.findings[i]);
  if (shown == 0) text += "No finding: nothing that could be judged would gain 5%.\n";
  if (shown < explanation.findings.size())
    text += fmt::format("--all shows {} more.\n", explanation.findings.size() - shown);
  for (const std::string& gap : explanation.unjudged) text += paragraph("Not judged: ", gap);
  return text;
}

Json explanation_json(const Explanation& explanation, std::size_t most) {
  const std::size_t shown = std::min(most, explanation.findings.size());
  Json findings = Json::array();
  for (std::size_t i = 0; i < shown; ++i) findings.push_back(finding_json(explanation.findings[i]));
  return {{"split", explanation.split},
          {"findings", findings},
          {"more_findings", explanation.findings.size() - shown},
          {"unjudged", explanation.unjudged}};
}

}  // namespace gtune
