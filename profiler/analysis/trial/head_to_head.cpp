#include <algorithm>
#include <cmath>

#include "db/records/metrics.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"
#include "profiler/analysis/kernel_findings.hpp"
#include "profiler/analysis/trial/explain_trial.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"
#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {
namespace {

void add_breakdown(std::vector<Evidence>& figures, const TimeBreakdown& breakdown, double frames) {
  const auto add = [&](const char* name, std::optional<double> time_us) {
    if (time_us) figures.push_back({name, *time_us / frames, Unit::kMicroseconds, EvidenceSource::kTrace});
  };
  add("upload per frame", breakdown.upload_us);
  add("compute per frame", breakdown.compute_us);
  add("download per frame", breakdown.download_us);
  add("overlapped per frame", breakdown.overlapped_us);
  add("host per frame", breakdown.host_us);
  add("idle per frame", breakdown.idle_us);
}

/// Utilization figures are the heaviest kernel's. Sums cover all launches.
void add_counters(std::vector<Evidence>& figures, const std::vector<KernelShare>& shares, double frames) {
  const Counters& heaviest = shares.front().facts.counters;
  const auto level = [&](const char* name, const char* metric, Unit unit) {
    if (!heaviest.contains(metric)) return;
    figures.push_back(
        {name, heaviest.at(metric) / (unit == Unit::kFraction ? 100 : 1), unit, EvidenceSource::kCounters});
  };
  const auto sum = [&](const char* name, std::initializer_list<const char*> metrics, Unit unit) {
    double total = 0;
    for (const KernelShare& share : shares) {
      for (const char* metric : metrics) {
        if (!share.facts.counters.contains(metric)) return;
        total += share.facts.counters.at(metric) * static_cast<double>(share.count);
      }
    }
    figures.push_back({name, total / frames, unit, EvidenceSource::kCounters});
  };
  sum("instructions per frame", {metric::kInstructions}, Unit::kCount);
  sum("L2 traffic per frame", {metric::kL2ReadBytes, metric::kL2WrittenBytes}, Unit::kBytes);
  sum("memory traffic per frame", {metric::kMemoryReadBytes, metric::kMemoryWrittenBytes}, Unit::kBytes);
  if (has_counters_for(FindingId::kBankConflicts, heaviest) && heaviest.at(metric::kWavefronts) > 0) {
    const double conflicts = heaviest.at(metric::kLoadConflicts) + heaviest.at(metric::kStoreConflicts);
    figures.push_back(
        counted_share("L1 cycles in bank conflicts", conflicts / heaviest.at(metric::kWavefronts)));
  }
  level("resident warps", metric::kResidentWarps, Unit::kCount);
  level("issue slots busy", metric::kIssueBusy, Unit::kFraction);
  level("L1 busy", metric::kL1Busy, Unit::kFraction);
  level("memory busy", metric::kMemoryBusy, Unit::kFraction);
}

std::vector<Evidence> figures_of(const TrialRecords& records) {
  const Siblings siblings{records};
  const Trial& trial = siblings.subject().trial;
  const auto frames = static_cast<double>(trial.workload.batch);
  std::vector<Evidence> figures;
  if (const auto& breakdown = siblings.subject().breakdown; breakdown && !is_on_gpu(trial))
    add_breakdown(figures, *breakdown, frames);
  const auto add = [&](const char* name, auto value, Unit unit, EvidenceSource source) {
    figures.push_back({name, static_cast<double>(value), unit, source});
  };
  add("operations per frame", static_cast<double>(trial.work.operations) / frames, Unit::kCount,
      EvidenceSource::kTrial);
  if (launch_count(trial) > 0) add("launches", launch_count(trial), Unit::kCount, EvidenceSource::kLaunch);
  if (const auto spilled = spilled_bytes(trial))
    add("spills", *spilled, Unit::kBytes, EvidenceSource::kCompiler);
  if (const auto clock = trial.result.conditions.sm_clock_mhz)
    add("clock", *clock, Unit::kMegahertz, EvidenceSource::kClocks);

  const Observed* alone = records.device.kind == DeviceKind::kGpu ? siblings.kernel_alone() : nullptr;
  if (alone == nullptr) return figures;
  if (!is_on_gpu(trial))
    add("kernel alone per frame", median_of(alone->trial) / frames, Unit::kMicroseconds,
        EvidenceSource::kTrial);
  const std::vector<KernelShare> shares = kernel_shares(*alone, records);
  if (const auto& launch = shares.front().facts.launch) {
    add("registers", launch->registers, Unit::kCount, EvidenceSource::kCompiler);
    add("shared memory", launch->shared_bytes, Unit::kBytes, EvidenceSource::kLaunch);
    add("blocks", launch->blocks(), Unit::kCount, EvidenceSource::kLaunch);
    if (const auto occupancy = occupancy_of(*launch, records.device))
      add("occupancy", occupancy->occupancy(), Unit::kFraction, EvidenceSource::kLaunch);
  }
  add_counters(figures, shares, frames);
  return figures;
}

/// Values must differ by 10%. Times must also differ by 5% of the loser's time per frame.
bool differ_much(const Contrast& contrast, double frame_us) {
  const double gap = std::abs(contrast.loser.value - contrast.winner.value);
  const double least = contrast.loser.unit == Unit::kMicroseconds ? frame_us / 20
                       : contrast.loser.unit == Unit::kFraction   ? 0.05
                                                                  : 0;
  return gap > std::max(least, std::max(contrast.loser.value, contrast.winner.value) / 10);
}

}  // namespace

HeadToHead head_to_head(const TrialRecords& first, const TrialRecords& second) {
  const auto passed = [](const TrialRecords& side) {
    return side.subject.trial.result.status == Status::kOk;
  };
  const bool first_wins =
      !passed(second) || (passed(first) && median_of(first.subject.trial) <=
                                               time_for_batch_of(first.subject.trial, second.subject.trial));
  const TrialRecords& winner = first_wins ? first : second;
  const TrialRecords& loser = first_wins ? second : first;
  const Trial& fast = winner.subject.trial;
  const Trial& slow = loser.subject.trial;
  HeadToHead result{
      .first_wins = first_wins, .differences = differences(slow, fast), .explanation = explain_trial(loser)};
  if (loser.device.name != winner.device.name)
    result.differences.insert(result.differences.begin(), {"device", loser.device.name, winner.device.name});
  if (!passed(loser)) return result;

  result.speedup = median_of(slow) / time_for_batch_of(slow, fast);
  result.beyond_noise = faster_beyond_noise(fast, slow);
  const std::vector<Evidence> winners = figures_of(winner);
  for (const Evidence& figure : figures_of(loser)) {
    const auto other = std::ranges::find(winners, figure.name, &Evidence::name);
    if (other != winners.end() &&
        differ_much({figure, *other}, median_of(slow) / static_cast<double>(slow.workload.batch)))
      result.contrasts.push_back({figure, *other});
  }
  // A finding that both trials have is kept only if the winner would benefit less than half as much from the
  // fix.
  const std::vector<Finding> shared = explain_trial(winner).findings;
  std::erase_if(result.explanation.findings, [&](const Finding& finding) {
    const auto other = std::ranges::find(shared, finding.id, &Finding::id);
    const bool is_the_gap = finding.measured_by == fast.id;
    return !result.beyond_noise || finding.id == FindingId::kAtLimit ||
           (other != shared.end() && !is_the_gap && 2 * (other->speedup() - 1) >= finding.speedup() - 1);
  });
  return result;
}

}  // namespace gtune
