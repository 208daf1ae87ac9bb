#include <fmt/format.h>

#include "profiler/analysis/wording.hpp"
#include "viewer/models/pages.hpp"

namespace gtune::viewer {
namespace {

Page page_that_shows(FindingId id, bool is_of_trial, bool on_gpu) {
  if (!on_gpu) return Page::kSpace;
  if (!is_of_trial)
    return id < FindingId::kMemoryBound || id == FindingId::kAtLimit ? Page::kTimeline : Page::kTrials;
  switch (id) {
    case FindingId::kTransferBound:
    case FindingId::kPageableCopies:
    case FindingId::kPageFaults:
    case FindingId::kHostBound:
      return Page::kTransfers;
    case FindingId::kSmallCopies:
    case FindingId::kRoundTrips:
    case FindingId::kNoOverlap:
    case FindingId::kAllocationOverhead:
    case FindingId::kLaunchBound:
    case FindingId::kSyncBound:
    case FindingId::kConversionKernels:
      return Page::kTimeline;
    case FindingId::kCpuWins:
    case FindingId::kFp64Bound:
      return Page::kScaling;
    case FindingId::kMemoryBound:
    case FindingId::kComputeBound:
    case FindingId::kLatencyBound:
    case FindingId::kAtLimit:
      return Page::kRoofline;
    case FindingId::kSlowerConfig:
    case FindingId::kSmallGrid:
    case FindingId::kTailWave:
    case FindingId::kLowOccupancy:
      return Page::kSpace;
    case FindingId::kThrottled:
    case FindingId::kRegisterSpill:
    case FindingId::kUncoalesced:
    case FindingId::kBankConflicts:
    case FindingId::kDivergence:
    case FindingId::kConstantCache:
      break;
  }
  return Page::kTrials;
}

}  // namespace

std::vector<FindingCard> cards_of(const Explanation& explanation, std::optional<TrialId> trial, bool on_gpu) {
  std::vector<FindingCard> cards;
  for (const Finding& finding : explanation.findings) {
    cards.push_back({finding.id, speedup_text(finding), finding.claim, finding.advice,
                     place_text(finding.place), evidence_text(finding),
                     page_that_shows(finding.id, trial.has_value(), on_gpu), trial});
  }
  return cards;
}

}  // namespace gtune::viewer
