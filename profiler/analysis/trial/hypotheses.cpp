#include "profiler/analysis/trial/hypotheses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {

HypothesisTester::HypothesisTester(const Siblings& siblings)
    : siblings_{siblings},
      trial_{siblings.subject().trial},
      roofline_{roofline_bound_of(trial_, siblings.records().device, siblings.records().peaks)} {}

const Observed* HypothesisTester::in_mode(MemoryMode mode,
                                          std::initializer_list<std::string_view> varied) const {
  const auto fits = [&](const Trial& other) {
    return other.workload == trial_.workload && same_kernel(other, trial_) &&
           memory_mode(other.config) == mode;
  };
  return siblings_.nearest(trial_, fits, varied);
}

const Observed* HypothesisTester::varying(std::initializer_list<std::string_view> varied,
                                          const Siblings::Filter& fits) const {
  const auto only_those = [&](const Trial& other) {
    const auto is_varied = [&](const ConfigDifference& difference) {
      // A graph is tried on the best pipeline only, and seldom matters.
      return std::ranges::count(varied, difference.name) > 0 || difference.name == "graph";
    };
    return other.workload.batch >= trial_.workload.batch && fits(other) &&
           std::ranges::all_of(differences(trial_, other), is_varied);
  };
  return siblings_.nearest(trial_, only_those, varied);
}

void HypothesisTester::settle(const Hypothesis& hypothesis) {
  const double time_us = median_of(trial_);
  Finding finding{hypothesis.id,
                  hypothesis.claim,
                  hypothesis.evidence,
                  fmt::format("{}: {}.", hypothesis.remedies.front().advice, hypothesis.setting),
                  time_us,
                  hypothesis.estimate ? hypothesis.estimate->after_us : time_us};
  if (hypothesis.estimate && !hypothesis.estimate->evidence.empty())
    finding.evidence = hypothesis.estimate->evidence;
  if (roofline_) finding.after_us = std::max(finding.after_us, roofline_->time_us);

  const Remedy* best = nullptr;
  for (const Remedy& remedy : hypothesis.remedies) {
    if (remedy.sibling == nullptr || !siblings_.beats(remedy.sibling->trial, trial_)) continue;
    if (best == nullptr || siblings_.beats(remedy.sibling->trial, best->sibling->trial)) best = &remedy;
  }
  if (best != nullptr) {
    if (std::ranges::count(measures_, best->sibling) > 0) return;
    measures_.push_back(best->sibling);
    if (best->claim != nullptr) finding.claim = best->claim;
    measure_by(finding, trial_, best->sibling->trial, best->advice);
  } else if (hypothesis.remedies.front().sibling != nullptr) {
    return;
  }
  if (finding.speedup() >= kLeastSpeedup) findings_.push_back(std::move(finding));
}

}  // namespace gtune
