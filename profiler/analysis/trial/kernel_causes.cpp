#include "profiler/analysis/trial/siblings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"

namespace gtune {
namespace {

constexpr double kMuchMoreWork = 1.5;
/// In chunks, and on data that is not yet in L2, a kernel may take so many times as long as it does alone.
constexpr double kSlowerInACall = 2;

bool has_id(const std::vector<Finding>& findings, FindingId id) {
  return std::ranges::count(findings, id, &Finding::id) > 0;
}

/// The kernel rules' findings for a trial on the GPU's memory, one for each id.
std::vector<Finding> estimates_for(const Observed& observed, const TrialRecords& records) {
  std::vector<Finding> whole =
      kernel_findings(facts_of_whole(observed.trial, records), records.device, records.peaks);
  if (has_id(whole, FindingId::kAtLimit)) return whole;

  const double time_us = median_of(observed.trial);
  std::vector<Finding> findings;
  std::optional<Finding> at_limit;
  double at_limit_us = 0;
  for (const KernelShare& share : kernel_shares(observed, records)) {
    for (Finding& finding : kernel_findings(share.facts, records.device, records.peaks)) {
      const double saved_us = static_cast<double>(share.count) * (finding.before_us - finding.after_us);
      finding.before_us = time_us;
      finding.after_us = time_us - saved_us;
      finding.place.kernel = share.facts.name;
      const auto same = std::ranges::find(findings, finding.id, &Finding::id);
      if (finding.id == FindingId::kAtLimit) {
        at_limit_us += share.total_us();
        if (!at_limit) at_limit = finding;
      } else if (same == findings.end()) {
        findings.push_back(std::move(finding));
      } else if (same->place.kernel == share.facts.name || !names_a_unit(finding.id)) {
        same->after_us -= saved_us;
      }
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.speedup() < kLeastSpeedup; });
  if (findings.empty() && at_limit && at_limit_us * kLeastSpeedup >= time_us) return {*at_limit};
  return findings;
}

bool shows_none(const Observed& observed, FindingId id, const TrialRecords& records) {
  return std::ranges::count(undecidable(kernel_shares(observed, records).front().facts), id) == 0 &&
         !has_id(estimates_for(observed, records), id);
}

/// Tests a finding against the trials that differ by one parameter and lack its cause. False if they overrule
/// it.
bool stands(Finding& finding, const Trial& trial, const Siblings& siblings) {
  const bool wants_more_work = finding.id == FindingId::kSmallGrid || finding.id == FindingId::kTailWave;
  const Observed* best = nullptr;
  bool was_tried = false;
  for (const Observed& sibling : siblings.all()) {
    const Trial& other = sibling.trial;
    const std::vector<ConfigDifference> changed = differences(trial, other);
    if (changed.size() != 1 || !is_on_gpu(other)) continue;
    const bool fixes =
        finding.id == FindingId::kFp64Bound
            ? other.workload.precision == ElementType::kF32 && changed.front().name == "precision"
            : (other.workload == trial.workload ||
               (wants_more_work && other.workload.batch > trial.workload.batch)) &&
                  shows_none(sibling, finding.id, siblings.records());
    was_tried = was_tried || fixes;
    if (fixes && siblings.beats(other, trial) &&
        (best == nullptr || time_for_batch_of(best->trial, other) < median_of(best->trial)))
      best = &sibling;
  }
  if (best == nullptr) return !was_tried;
  measure_by(finding, trial, best->trial,
             finding.id == FindingId::kFp64Bound
                 ? "If the larger error is acceptable, compute in single precision"
                 : "Use the configuration that avoids this");
  return true;
}

/// How often a call launches the kernel that it launches most.
std::int64_t passes_of(const Trial& trial) {
  std::int64_t most = 0;
  for (const KernelReport& kernel : trial.kernels) {
    std::int64_t count = 0;
    for (const Launches& launches : kernel.launches) count += launches.count;
    most = std::max(most, count);
  }
  return most;
}

/// Whether the trial's extra passes over its data, compared with `fast`, account for most of its time.
bool is_bound_by_its_passes(Trial trial, const Trial& fast, const TrialRecords& records) {
  if (!is_on_gpu(trial) || passes_of(fast) == 0 || passes_of(trial) <= passes_of(fast)) return false;
  trial.work.operations = 0;
  const std::optional<RooflineBound> one_pass = reachable_bound(trial, records);
  const double passes = static_cast<double>(passes_of(trial)) / static_cast<double>(passes_of(fast));
  return one_pass && passes * one_pass->time_us >= kBoundShare * median_of(trial);
}

/// Why `fast` beats `trial`, from what both record. A difference is the cause only if it is large enough.
Finding recorded_reason(const Trial& trial, const Trial& fast, const TrialRecords& records) {
  const auto both = [&](const std::string& name, auto own, auto other, EvidenceSource source) {
    return std::vector<Evidence>{
        {name, static_cast<double>(own), Unit::kCount, source},
        {"in the faster configuration", static_cast<double>(other), Unit::kCount, source}};
  };
  const double more_work = static_cast<double>(trial.work.operations) /
                           static_cast<double>(std::max<std::int64_t>(1, fast.work.operations));
  if (is_on_gpu(trial) && more_work >= std::max(kMuchMoreWork, median_of(trial) / median_of(fast) / 2)) {
    return {FindingId::kComputeBound,
            "The kernel does more arithmetic than another algorithm needs for the same result.",
            both("operations", trial.work.operations, fast.work.operations, EvidenceSource::kTrial)};
  }
  if (is_bound_by_its_passes(trial, fast, records)) {
    return {FindingId::kMemoryBound,
            fmt::format("The data passes through memory in {} launches. Another configuration needs only {}.",
                        launch_count(trial), launch_count(fast)),
            both("launches", launch_count(trial), launch_count(fast), EvidenceSource::kLaunch)};
  }
  Finding finding = slower_than(trial, fast, "kernel");
  const std::optional<RooflineBound> roofline = reachable_bound(trial, records);
  if (!roofline || !is_on_gpu(trial)) return finding;
  finding.evidence.push_back(bound_evidence(*roofline));
  if (const double share = roofline->time_us / median_of(trial); share >= kBoundShare) {
    finding.id = roofline->resource == "arithmetic" ? FindingId::kComputeBound : FindingId::kMemoryBound;
    finding.claim =
        fmt::format("Another configuration comes closer to the measured {} peak.", roofline->resource);
  }
  return finding;
}

/// Where copies move the data, a gap far beyond the kernel's own time is the host's drift and not the
/// kernel's.
bool kernel_can_save(const Trial& trial, const Trial& fast, const Observed* alone) {
  const MemoryMode mode = memory_mode(trial.config);
  if (is_on_gpu(trial) || mode == MemoryMode::kMapped || mode == MemoryMode::kManaged || alone == nullptr)
    return true;
  return median_of(trial) - median_of(fast) <= kSlowerInACall * median_of(alone->trial);
}

/// Makes sure that a finding names the fastest kernel that beats this one with the same transfer settings.
void name_the_fastest(std::vector<Finding>& findings, const Observed& observed, const Siblings& siblings) {
  const Trial& trial = observed.trial;
  const Observed* alone = siblings.kernel_alone();
  // Leaving out round trips is a finding of its own.
  const auto is_rival = [&](const Trial& other) {
    return other.workload == trial.workload && same_transfer(other, trial) &&
           makes_round_trips(other) == makes_round_trips(trial) && kernel_can_save(trial, other, alone);
  };
  const Observed* fastest = siblings.fastest_that_beats(trial, is_rival);
  if (fastest == nullptr) {
    if (!is_on_gpu(trial) || siblings.fastest(is_rival) == nullptr) return;
    for (Finding& finding : findings) {
      if (names_a_unit(finding.id))
        finding.advice =
            "No measured kernel is 5% faster, so a speedup needs a new kernel. " + finding.advice;
    }
    return;
  }
  const Trial& fast = fastest->trial;
  std::erase_if(findings, [](const Finding& finding) { return finding.id == FindingId::kAtLimit; });
  if (std::ranges::any_of(findings, [&](const Finding& finding) {
        // What is faster still comes from another batch or precision.
        return finding.speedup_source == SpeedupSource::kMeasured && finding.after_us >= median_of(fast) &&
               finding.after_us <= median_of(fast) * kLeastSpeedup;
      })) {
    return;
  }

  // The unit that its heaviest kernel waits for names the finding, unless it has more work to do.
  Finding reason = recorded_reason(trial, fast, siblings.records());
  const bool needs_less_work = reason.id == FindingId::kComputeBound;
  const std::string heaviest =
      alone == nullptr ? "" : kernel_shares(*alone, siblings.records()).front().facts.name;
  const auto known = std::ranges::find_if(findings, [&](const Finding& finding) {
    const bool of_heaviest = finding.place.kernel.empty() || finding.place.kernel == heaviest;
    return finding.id == reason.id || (!needs_less_work && names_a_unit(finding.id) && of_heaviest);
  });
  if (known != findings.end()) {
    if (reason.id != FindingId::kSlowerConfig) {
      known->claim += ' ' + reason.claim;
      known->evidence.insert(known->evidence.end(), reason.evidence.begin(), reason.evidence.end());
    }
    reason = *known;
    findings.erase(known);
  }
  measure_by(reason, trial, fast, "Use the fastest kernel that was measured");
  findings.push_back(std::move(reason));
}

std::vector<Finding> causes_on_gpu(const Observed& observed, const Siblings& siblings) {
  std::vector<Finding> findings;
  for (Finding& finding : estimates_for(observed, siblings.records())) {
    const bool has_one_remedy = finding.id != FindingId::kAtLimit && !names_a_unit(finding.id);
    if (!has_one_remedy || stands(finding, observed.trial, siblings)) findings.push_back(std::move(finding));
  }
  name_the_fastest(findings, observed, siblings);
  return findings;
}

/// How much of an end-to-end call a kernel of no time would save.
double exposed_us(const Observed& call, double kernel_us, const TrialRecords& records) {
  const Trial& trial = call.trial;
  const bool overlaps = integer_or(trial.config, "streams", 1) > 1;
  if (overlaps && call.breakdown && call.breakdown->upload_us)
    return std::min(kernel_us, median_of(trial) * call.breakdown->compute_us / call.breakdown->total_us);
  const std::optional<RooflineBound> roofline = roofline_bound_of(trial, records.device, records.peaks);
  const bool is_transfer_bound = roofline && roofline->resource == carrier_of(records.peaks);
  return std::clamp(median_of(trial) - (is_transfer_bound ? roofline->time_us : 0), 0.0, kernel_us);
}

}  // namespace

std::vector<Finding> kernel_causes(const Siblings& siblings) {
  const Trial& trial = siblings.subject().trial;
  if (is_on_gpu(trial)) return causes_on_gpu(siblings.subject(), siblings);

  std::vector<Finding> findings;
  if (const Observed* alone = siblings.kernel_alone()) {
    const double exposed = exposed_us(siblings.subject(), median_of(alone->trial), siblings.records());
    for (Finding& finding : causes_on_gpu(*alone, siblings)) {
      const std::optional<TrialId> fixed_on_gpu = std::exchange(finding.measured_by, {});
      finding.after_us = median_of(trial) - std::min(exposed, finding.before_us - finding.after_us);
      finding.before_us = median_of(trial);
      finding.speedup_source = SpeedupSource::kEstimated;
      const Observed* fixed = siblings.fastest([&](const Trial& other) { return other.id == fixed_on_gpu; });
      const Observed* tried = siblings.fastest([&](const Trial& other) {
        return fixed != nullptr && other.workload == trial.workload &&
               other.workload == fixed->trial.workload && same_transfer(other, trial) &&
               same_kernel(other, fixed->trial);
      });
      if (tried != nullptr) {
        if (!siblings.beats(tried->trial, trial)) continue;
        if (kernel_can_save(trial, tried->trial, alone))
          measure_by(finding, trial, tried->trial, "Use the faster kernel");
      }
      if (finding.speedup() >= kLeastSpeedup) findings.push_back(std::move(finding));
    }
  }
  name_the_fastest(findings, siblings.subject(), siblings);
  return findings;
}

}  // namespace gtune
