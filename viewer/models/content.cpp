#include "viewer/models/content.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/symbol_names.hpp"
#include "common/units.hpp"
#include "profiler/analysis/wording.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

Page page_that_shows(FindingId id, bool is_of_trial, bool on_gpu) {
  if (!on_gpu) return Page::kSpace;
  if (!is_of_trial)
    return id < FindingId::kMemoryBound || id == FindingId::kAtLimit ? Page::kTimeline : Page::kTrials;
  using enum FindingId;
  const auto is_among = [id](auto... ids) { return ((id == ids) || ...); };
  if (is_among(kTransferBound, kPageableCopies, kPageFaults, kHostBound)) return Page::kTransfers;
  if (is_among(kSmallCopies, kRoundTrips, kNoOverlap, kAllocationOverhead, kLaunchBound, kSyncBound,
               kConversionKernels))
    return Page::kTimeline;
  if (is_among(kCpuWins, kFp64Bound)) return Page::kScaling;
  if (is_among(kMemoryBound, kComputeBound, kLatencyBound, kAtLimit)) return Page::kRoofline;
  if (is_among(kSlowerConfig, kSmallGrid, kTailWave, kLowOccupancy)) return Page::kSpace;
  return Page::kTrials;
}

}  // namespace

std::string Content::pick(const Picks& picks, const std::string& name, std::vector<std::string> options,
                          std::size_t usual) {
  const auto picked = picks.find(name);
  const bool is_offered = picked != picks.end() && std::ranges::count(options, picked->second) > 0;
  std::string chosen = is_offered ? picked->second : options.at(usual);
  pickers.push_back({name, std::move(options), chosen});
  return chosen;
}

std::string launch_text(const LaunchShape& shape) {
  return fmt::format("grid {}, block {}", fmt::join(shape.grid, "x"), fmt::join(shape.block, "x"));
}

std::vector<TextTable> counter_tables(const CounterReport& report) {
  if (report.kernels.empty()) return {{"Hardware counters", "l", {}, {{"Not read: " + report.unavailable}}}};
  std::vector<TextTable> tables;
  for (const KernelCounters& kernel : report.kernels) {
    TextTable& table = tables.emplace_back(TextTable{"Counters of " + short_name(kernel.name), "rl"});
    for (const auto& [metric, value] : kernel.values) table.rows.push_back({format_number(value), metric});
  }
  return tables;
}

std::vector<FindingCard> cards_of(const Explanation& explanation, std::optional<TrialId> trial, bool on_gpu) {
  std::vector<FindingCard> cards;
  for (const Finding& finding : explanation.findings) {
    cards.push_back(
        {finding.id, speedup_text(finding), finding.claim, finding.advice,
         place_text(finding.place) + (finding.lines.empty() ? "" : ". " + lines_text(finding.lines)),
         evidence_text(finding), page_that_shows(finding.id, trial.has_value(), on_gpu), trial});
  }
  return cards;
}

}  // namespace gtune::viewer
