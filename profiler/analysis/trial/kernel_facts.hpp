#pragma once

#include "profiler/analysis/kernel_findings.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

/// Of all kernels in one call; 0 if the trial does not say.
[[nodiscard]] std::int64_t launch_count(const Trial& trial);

/// The most that any of its kernels spills.
[[nodiscard]] std::optional<int> spilled_bytes(const Trial& trial);

/// The roofline bound, unless the trial has beaten it, since then it explains nothing.
[[nodiscard]] std::optional<RooflineBound> reachable_bound(const Trial& trial, const TrialRecords& records);

/// A kernel in one shape, and how often a call launches it.
struct KernelShare {
  KernelFacts facts;
  std::int64_t count = 1;

  [[nodiscard]] double total_us() const { return facts.time_us * static_cast<double>(count); }
};

/// A trial on the GPU's memory, as if it were one launch.
[[nodiscard]] KernelFacts facts_of_whole(const Trial& trial, const TrialRecords& records);

/// Divides the time of a trial on the GPU's memory among its launches, heaviest first. If nothing tells how,
/// the whole is the only share.
[[nodiscard]] std::vector<KernelShare> kernel_shares(const Observed& observed, const TrialRecords& records);

}  // namespace gtune
