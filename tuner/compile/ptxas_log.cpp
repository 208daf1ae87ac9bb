#include "tuner/compile/ptxas_log.hpp"

#include <algorithm>
#include <array>
#include <sstream>

namespace gtune {
namespace {

std::optional<int> number_before(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos || end == 0) return {};
  const std::size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  if (begin == end) return {};
  return std::stoi(std::string{text.substr(begin, end - begin)});
}

/// As in "k.cu(3): error: ", "k.cu(3): error #20: ", "ptxas error   : " or "nvcc fatal   : ". A line of
/// source that the log quotes is indented.
bool is_error(std::string_view line) {
  const auto has = [line](std::string_view mark) { return line.find(mark) != std::string_view::npos; };
  return !line.starts_with(' ') && !has(": warning") &&
         std::ranges::any_of(std::array{"error:", "error #", "error   :", "fatal   :"}, has);
}

}  // namespace

KernelReport parse_ptxas_log(std::string_view log, std::string_view symbol) {
  const std::string heading = "Compiling entry function '";
  const std::size_t begin = log.find(heading + std::string{symbol} + "'");
  if (begin == std::string_view::npos) return {};
  const std::string_view section = log.substr(begin, log.find(heading, begin + 1) - begin);
  KernelReport report{.registers = number_before(section, " registers"),
                      .spill_bytes = number_before(section, " bytes spill stores"),
                      .stack_bytes = number_before(section, " bytes stack frame")};
  if (report.registers) report.static_shared_bytes = number_before(section, " bytes smem").value_or(0);
  return report;
}

std::string with_cause_first(std::string log) {
  std::erase(log, '\0');  // NVRTC leaves one between the parts of its log.
  std::istringstream lines{log};
  for (std::string line; std::getline(lines, line);) {
    if (is_error(line)) return log.starts_with(line) ? log : line + '\n' + log;
  }
  return log;
}

bool exceeds_gpu_limits(std::string_view log) {
  return log.find("uses too much") != std::string_view::npos ||
         log.find("Formal parameter space overflowed") != std::string_view::npos;
}

}  // namespace gtune
