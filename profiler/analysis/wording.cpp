#include "profiler/analysis/wording.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "common/symbol_names.hpp"
#include "common/units.hpp"

namespace gtune {
namespace {

constexpr std::array kCaveatMeanings{
    "both sides are one stored trial; `gtune sweep --fresh` measures again",
    "the difference is significant, but unchanged code varies as much between runs",
    "the samples are too few or too scattered to confirm the difference",
    "another configuration won; `compare --json` has both",
    "one side was timed with a cold L2",
    "the GPU was throttled in only one of the runs, or for different reasons",
    "the GPU's clock differed between the runs",
    "this time depends on the host and its interconnect, which differ between A and B",
    "an end-to-end time varies by up to 70% between machines of one type",
    "the grid, block or resources differ",
    "the copies differ in size",
    "the verdict is on one launch or copy; see the totals",
    "the kernel has other template arguments",
    "the work is divided differently, so the totals are compared",
    "the runs differ in --input or --seed, and a time can depend on the data"};
static_assert(kCaveatMeanings.size() == names_of(Caveat{}).size());

std::string ratio_text(double ratio) {
  return ratio >= 0.1 && ratio < 10 ? fmt::format("{:.3f}", ratio) : format_number(ratio);
}

template <class Comparison>
std::string tally_of(const Comparison& comparison) {
  const auto& rows = comparison.rows;
  std::string lone;
  if (!comparison.only_in_a.empty() || !comparison.only_in_b.empty())
    lone = fmt::format("; {} only in A and {} only in B", comparison.only_in_a.size(),
                       comparison.only_in_b.size());
  if (rows.empty()) return fmt::format("A and B have no row in common{}.", lone);
  return fmt::format("B is faster in {}, slower in {} and no different in {} of {}{}.",
                     count_change(rows, Change::kFaster), count_change(rows, Change::kSlower),
                     count_change(rows, Change::kNoDifference), rows.size(), lone);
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

std::string evidence_text(const Finding& finding) {
  std::vector<std::string> numbers;
  for (const Evidence& evidence : finding.evidence)
    numbers.push_back(fmt::format("{} {} [{}]", evidence.name, value_text(evidence), name(evidence.source)));
  return fmt::format("{}", fmt::join(numbers, "; "));
}

std::string place_text(const Place& place) {
  std::vector<std::string> parts;
  const auto add = [&](const char* words, const std::string& text) {
    if (!text.empty()) parts.push_back(fmt::format("{} {}", words, text));
  };
  const bool is_in_kernel = place.source.is_known() && !place.function.ends_with(place.source.text());
  add("kernel",
      short_name(place.kernel) + (is_in_kernel && !place.kernel.empty() ? " at " + place.source.text() : ""));
  add("operator", place.framework_operator);
  add("in range", place.range);
  if (!place.source.is_known()) {
    add("after", short_name(place.kernel_before));
    add("before", short_name(place.kernel_after));
  }
  add("called from", place.function);
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string stall_text(const HotLine& line) {
  static const std::map<std::string_view, std::string_view> kMeanings{
      {"long_scoreboard", "waiting for global or local memory"},
      {"short_scoreboard", "waiting for shared memory or a special function"},
      {"lg_throttle", "queued for global or local memory"},
      {"mio_throttle", "queued for shared memory or a special function"},
      {"tex_throttle", "queued for the texture unit"},
      {"math_pipe_throttle", "queued for an arithmetic unit"},
      {"wait", "waiting for the last result"},
      {"barrier", "waiting at a barrier"},
      {"membar", "waiting at a memory fence"},
      {"drain", "waiting for stores and atomics to end"},
      {"imc_miss", "waiting for constants"},
      {"no_instructions", "waiting for instructions"},
      {"branch_resolving", "waiting for a branch"},
      {"not_selected", "ready, while another warp issues"},
      {kIssued, "issuing"}};
  const auto most =
      std::ranges::max_element(line.samples, {}, [](const auto& reason) { return reason.second; });
  if (most == line.samples.end()) return "";
  return kMeanings.contains(most->first) ? fmt::format("{} ({})", kMeanings.at(most->first), most->first)
                                         : most->first;
}

std::string lines_text(const std::vector<HotLine>& lines) {
  std::vector<std::string> parts;
  constexpr std::size_t kMostLines = 3;
  for (const HotLine& line : std::span{lines}.first(std::min(lines.size(), kMostLines)))
    parts.push_back(
        fmt::format("{} at {}, {}", format_share(line.share), line.source.text(), stall_text(line)));
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string speedup_text(const Finding& finding) {
  if (finding.after_us >= finding.before_us) return "";
  const std::string trial =
      finding.measured_by ? fmt::format(" in trial {}", static_cast<std::int64_t>(*finding.measured_by)) : "";
  return fmt::format("{:.{}f}x, {} to {} ({}{})", finding.speedup(), finding.speedup() < 9.995 ? 2 : 1,
                     format_time(finding.before_us), format_time(finding.after_us),
                     name(finding.speedup_source), trial);
}

std::vector<std::string> difference_headings() { return {"A", "B", "B/A", "95% interval", "p", "B is", ""}; }

std::vector<std::string> difference_cells(const Difference& difference) {
  std::vector<std::string_view> caveats;
  for (const Caveat caveat : difference.caveats) caveats.push_back(name(caveat));
  const auto& interval = difference.interval;
  const auto& p_value = difference.p_value;
  return {format_time(difference.a_us),
          format_time(difference.b_us),
          ratio_text(difference.ratio()),
          interval ? ratio_text(interval->low) + " to " + ratio_text(interval->high) : "",
          !p_value           ? ""
          : *p_value < 0.001 ? "<0.001"
                             : fmt::format("{:.3f}", *p_value),
          std::string{name(difference.change)},
          fmt::format("{}", fmt::join(caveats, " "))};
}

std::string caveat_text(Caveat caveat) {
  return fmt::format("{}: {}.", name(caveat), kCaveatMeanings.at(static_cast<std::size_t>(caveat)));
}

std::string group_title(const EventGroup& group) {
  return group.activity == Activity::kKernel ? short_name(group.name, 40)
                                             : fmt::format("{}, {}", name(group.activity), group.name);
}

std::string total_text(const EventGroup& group) {
  return fmt::format("{} in {}", format_time(group.total_us), group.durations_us.size());
}

std::string row_title(const EventRow& row) {
  const std::string first = group_title(*row.a);
  const std::string second = group_title(*row.b);
  return first == second ? first : first + " to " + second.substr(std::min(second.find('<'), second.size()));
}

std::string tally_text(const WinnerComparison& comparison) { return tally_of(comparison); }

std::string tally_text(const EventComparison& comparison) { return tally_of(comparison); }

std::string steady_text(const std::optional<Difference>& steady) {
  if (!steady) return "A side has no steady state, so the totals cannot be compared.";
  const std::string verdict =
      steady->change == Change::kNoDifference
          ? "no different beyond noise"
          : fmt::format("{} {}", format_speedup(std::max(steady->ratio(), 1 / steady->ratio())),
                        name(steady->change));
  return fmt::format("The steady state takes {} in A and {} in B: B/A is {}, so B is {}.",
                     format_time(steady->a_us), format_time(steady->b_us), ratio_text(steady->ratio()),
                     verdict);
}

}  // namespace gtune
