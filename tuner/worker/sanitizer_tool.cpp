#include "tuner/worker/sanitizer_tool.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <regex>

#include "common/text.hpp"
#include "db/location.hpp"

namespace gtune {
namespace {

constexpr std::string_view kReportMark = "========= ";

/// The tool's own lines, without their mark and their indentation.
std::vector<std::string> report_in(const std::string& output) {
  std::vector<std::string> report;
  for (const std::string_view line : split_at(output, "\n")) {
    const std::size_t text = line.find_first_not_of(' ', kReportMark.size());
    if (line.starts_with(kReportMark) && text != std::string::npos) report.emplace_back(line.substr(text));
  }
  return report;
}

}  // namespace

std::vector<std::string> sanitizer_command(const std::filesystem::path& sanitizer, CheckKind tool) {
  std::vector<std::string> words{sanitizer, "--tool", std::string{name(tool)}, "--show-backtrace", "no"};
  // Without padding, a read past one buffer may land in the next. A rejected API call is not a bug in the
  // kernel.
  if (tool == CheckKind::kMemcheck)
    words.insert(words.end(), {"--padding", "4096", "--report-api-errors", "no", "--print-limit", "1"});
  return words;
}

std::optional<std::filesystem::path> find_sanitizer() {
  std::vector<std::filesystem::path> candidates;
  if (const auto chosen = from_environment("GTUNE_COMPUTE_SANITIZER")) {
    candidates.push_back(std::filesystem::absolute(*chosen));
  } else {
    const std::string folders{fmt::format(GTUNE_CUDA_ROOT "/bin:{}:/usr/local/cuda/bin",
                                          from_environment("PATH").value_or("").string())};
    for (const std::string_view folder : split_at(folders, ":")) {
      if (folder.starts_with('/')) candidates.push_back(std::filesystem::path{folder} / "compute-sanitizer");
    }
  }
  for (const std::filesystem::path& program : candidates) {
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

CheckResult result_of_sanitizer(CheckKind tool, const std::string& output, bool has_run_ended) {
  static const std::regex kFault{
      R"(^(Invalid |Misaligned |Out-of-range |Illegal |Error: (Potential|Race)).*)"};
  const std::vector<std::string> report = report_in(output);
  for (std::size_t i = 0; i < report.size(); ++i) {
    if (!std::regex_match(report[i], kFault)) continue;
    std::string fault = report[i];
    constexpr std::size_t kLinesOfDetail = 4;
    for (std::size_t more = i + 1; more < std::min(i + 1 + kLinesOfDetail, report.size()); ++more) {
      if (std::islower(static_cast<unsigned char>(report[more][0])) == 0 &&
          !report[more].starts_with("Address"))
        break;
      fault += ' ' + report[more];
    }
    return {CheckOutcome::kFailed, fmt::format("compute-sanitizer's {} reports: {}", name(tool), fault)};
  }
  static const std::regex kNoErrors{R"(.* SUMMARY: (0 errors|.*\(0 errors).*)"};
  const bool is_clean = !report.empty() && std::regex_match(report.back(), kNoErrors);
  if (is_clean && has_run_ended) return {CheckOutcome::kPassed};
  const std::string last_line = output.substr(output.rfind('\n') + 1);
  return {CheckOutcome::kNotRun,
          fmt::format("compute-sanitizer failed: {:.200}", report.size() > 1 ? report[1] : last_line)};
}

}  // namespace gtune
