#include "profiler/analysis/trial/explain_trial.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"
#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {
namespace {

/// Time outside a trial's own kernels is mentioned from this share on.
constexpr double kWorthNoting = 0.25;

/// A finding if the other kind of device is faster end to end.
std::optional<Finding> rival_wins(const Siblings& siblings, FindingId id, const char* claim,
                                  const char* advice) {
  const Trial& trial = siblings.subject().trial;
  const std::optional<Trial>& rival = siblings.records().rival;
  if (!rival || is_on_gpu(trial) || !siblings.beats(*rival, trial)) return {};
  Finding finding{
      id, claim, {time_evidence("this call", trial), time_evidence("the call on the other device", *rival)}};
  measure_by(finding, trial, *rival, advice);
  finding.advice = fmt::format("{}: {}.", advice, to_text(rival->config));
  return finding;
}

std::optional<Finding> throttled(const Siblings& siblings) {
  const Trial& trial = siblings.subject().trial;
  const TrialRecords& records = siblings.records();
  const Conditions& conditions = trial.result.conditions;
  if (conditions.throttling.value_or("").empty()) return {};
  const double clock_mhz = conditions.sm_clock_mhz.value_or(0);
  double top_mhz = measured_peak(records.peaks, peak::kTopClock).value_or(clock_mhz);
  const Trial* unthrottled = nullptr;
  for (const Observed& observed : records.others) {
    const Measurement& other = observed.trial.result;
    top_mhz = std::max<double>(top_mhz, other.conditions.sm_clock_mhz.value_or(0));
    if (other.status == Status::kOk && other.conditions.throttling == "" &&
        differences(trial, observed.trial).empty()) {
      unthrottled = &observed.trial;
    }
  }
  const Observed* alone = siblings.kernel_alone();
  const double kernel_us = alone != nullptr ? std::min(median_of(alone->trial), median_of(trial)) : 0;
  Verdict finding =
      judge_clocks({conditions.throttling.value_or(""), clock_mhz, top_mhz}, kernel_us, median_of(trial));
  if (!finding) return {};
  const std::string advice = finding->advice + " Then measure again with --fresh.";
  if (unthrottled != nullptr) {
    if (!faster_beyond_noise(*unthrottled, trial)) return {};
    measure_by(*finding, trial, *unthrottled, "");
  }
  finding->advice = advice;
  return finding->speedup() >= kLeastSpeedup ? finding : std::nullopt;
}

std::optional<Finding> at_end_to_end_peak(const Trial& trial, const TrialRecords& records) {
  const std::optional<RooflineBound> roofline = reachable_bound(trial, records);
  if (is_on_gpu(trial) || !roofline) return {};
  Verdict finding = judge_end_to_end_peak(*roofline, median_of(trial), records.peaks);
  if (finding) finding->evidence.insert(finding->evidence.begin(), time_evidence("this call", trial));
  return finding;
}

/// Where no cause is found, another pipeline and kernel may still be faster on the same caller's memory.
void fall_back_on_the_winner(std::vector<Finding>& findings, const Siblings& siblings) {
  const Trial& trial = siblings.subject().trial;
  const auto names_a_cause = [](const Finding& finding) {
    return finding.id != FindingId::kTransferBound && finding.id != FindingId::kAtLimit;
  };
  if (std::ranges::any_of(findings, names_a_cause)) return;
  const Observed* winner = siblings.fastest_that_beats(trial, [&](const Trial& other) {
    return other.workload == trial.workload &&
           caller_memory(memory_mode(other.config)) == caller_memory(memory_mode(trial.config));
  });
  if (winner == nullptr) return;
  std::erase_if(findings, [](const Finding& finding) { return finding.id == FindingId::kAtLimit; });
  measure_by(findings.emplace_back(slower_than(trial, winner->trial, "configuration")), trial, winner->trial,
             "Use the fastest configuration that was measured on this kind of memory");
}

std::vector<Finding> gpu_findings(const Siblings& siblings) {
  std::vector<Finding> findings = call_causes(siblings);
  std::vector<Finding> in_kernels = kernel_causes(siblings);
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.id == FindingId::kLaunchBound && finding.measured_by &&
           std::ranges::count(in_kernels, finding.measured_by, &Finding::measured_by) > 0;
  });
  if (const auto slowed = throttled(siblings)) findings.push_back(*slowed);

  const auto is_measured = [](const Finding& finding) {
    return finding.speedup_source == SpeedupSource::kMeasured && finding.id != FindingId::kTransferBound;
  };
  const bool is_beaten =
      std::ranges::any_of(findings, is_measured) || std::ranges::any_of(in_kernels, is_measured);
  const bool kernel_at_limit = !in_kernels.empty() && in_kernels.front().id == FindingId::kAtLimit;
  if (kernel_at_limit && !is_beaten) findings.clear();
  if (kernel_at_limit && is_beaten) in_kernels.clear();
  if (const auto limit = at_end_to_end_peak(siblings.subject().trial, siblings.records());
      limit && !is_beaten) {
    std::erase_if(findings, [](const Finding& finding) { return finding.id != FindingId::kTransferBound; });
    in_kernels = {*limit};
  }
  findings.insert(findings.end(), in_kernels.begin(), in_kernels.end());
  fall_back_on_the_winner(findings, siblings);
  if (const auto cpu =
          rival_wins(siblings, FindingId::kCpuWins,
                     "The tuned CPU version is faster, and it needs no copies.", "Run it on the CPU")) {
    findings.push_back(*cpu);
  }
  return findings;
}

/// A CPU has no measured peaks and no counters, so its trials are judged only against each other.
std::vector<Finding> cpu_findings(const Siblings& siblings) {
  const Trial& trial = siblings.subject().trial;
  const auto same_work = [&](const Trial& other) { return other.workload == trial.workload; };
  std::vector<Finding> findings;
  if (const auto gpu = rival_wins(siblings, FindingId::kHostBound,
                                  "A GPU is faster, even with the copies from and to pageable memory.",
                                  "Run it on the GPU")) {
    findings.push_back(*gpu);
  }
  const Observed* fastest = siblings.fastest(same_work);
  if (fastest == nullptr) return findings;
  if (const Observed* faster = siblings.fastest_that_beats(trial, same_work)) {
    measure_by(findings.emplace_back(slower_than(trial, faster->trial, "configuration")), trial,
               faster->trial, "Use the fastest configuration that was measured");
  } else {
    const auto others = std::ranges::count_if(siblings.all(), same_work, &Observed::trial);
    findings.push_back({FindingId::kAtLimit,
                        fmt::format("Of the {} configurations that were measured on this CPU, none is 5% "
                                    "faster than this one beyond noise.",
                                    others + 1),
                        {time_evidence("this call", trial),
                         time_evidence("the fastest other configuration", fastest->trial)},
                        "Leave it as it is.",
                        median_of(trial),
                        median_of(trial)});
  }
  return findings;
}

std::string why_no_counts(const TrialRecords& records) {
  if (records.subject.counters && !records.subject.counters->unavailable.empty())
    return records.subject.counters->unavailable;
  const auto was_counted = [](const Observed& other) {
    return other.counters && other.counters->unavailable.empty();
  };
  if (is_whole_program(records.subject.trial.workload))
    return "`gtune tune` reads them only for the original and for its patch, unless it has --no-counters";
  if (std::ranges::any_of(records.others, was_counted))
    return "a sweep reads them only for its fastest configurations and its baseline; use --set to sweep this "
           "configuration alone";
  for (auto other = records.others.rbegin(); other != records.others.rend(); ++other) {
    if (other->counters) return other->counters->unavailable;
  }
  return "sweep again and explain, both without --no-counters; `gtune doctor` tells whether they are allowed";
}

std::vector<std::string> gaps_of(const Siblings& siblings, const std::vector<Finding>& findings) {
  const TrialRecords& records = siblings.records();
  std::vector<std::string> gaps;
  if (records.peaks.empty())
    gaps.emplace_back(
        "findings that need the GPU's measured peaks (`limits`), which only the sweep's own database holds.");
  const Trial& trial = siblings.subject().trial;
  if (const auto roofline = roofline_bound_of(trial, records.device, records.peaks);
      roofline && is_far_below(*roofline, median_of(trial)))
    gaps.emplace_back(
        "how near it is to a peak. Its time is far below the roofline bound, so it does not touch all of "
        "its buffers, or does fewer operations than the spec says.");
  const Observed* alone = siblings.kernel_alone();
  if (alone == nullptr) {
    gaps.emplace_back("the kernel, because it was not timed without copies; use --set to sweep it.");
    return gaps;
  }
  const std::vector<KernelShare> shares = kernel_shares(*alone, records);
  double elsewhere = 1;
  for (const KernelShare& share : shares) elsewhere -= share.total_us() / median_of(alone->trial);
  if (elsewhere > kWorthNoting && !makes_round_trips(alone->trial)) {
    gaps.push_back(fmt::format("{} of its time on the GPU, which is spent in a library or between kernels.",
                               format_share(elsewhere)));
  }
  const KernelFacts& heaviest = shares.front().facts;
  std::string ids;
  for (const FindingId id : undecidable(heaviest)) {
    if (id != FindingId::kAtLimit && std::ranges::count(findings, id, &Finding::id) == 0)
      ids += fmt::format("{}{}", ids.empty() ? "" : ", ", name(id));
  }
  if (!ids.empty() && heaviest.counters.empty())
    gaps.push_back(fmt::format("{}. These need hardware counters: {}.", ids, why_no_counts(records)));
  return gaps;
}

}  // namespace

Explanation explain_trial(const TrialRecords& records) {
  const Measurement& result = records.subject.trial.result;
  if (result.status != Status::kOk) return {{}, {}, {"its speed, since it did not pass."}};

  if (is_imported(records.subject.trial.workload))
    return {{}, {}, {"anything, since another tuner measured it and only its time was imported."}};

  const Siblings siblings{records};
  const bool on_gpu = records.device.kind == DeviceKind::kGpu;
  Explanation explanation{siblings.subject().breakdown,
                          on_gpu ? gpu_findings(siblings) : cpu_findings(siblings)};
  std::ranges::stable_sort(explanation.findings, std::greater{}, [](const Finding& finding) {
    return finding.id == FindingId::kAtLimit ? 0 : finding.speedup();
  });
  if (on_gpu && std::ranges::count(explanation.findings, FindingId::kAtLimit, &Finding::id) == 0)
    explanation.unjudged = gaps_of(siblings, explanation.findings);
  return explanation;
}

}  // namespace gtune
