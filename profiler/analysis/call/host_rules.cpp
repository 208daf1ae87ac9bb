#include <fmt/core.h>

#include <algorithm>

#include "common/text.hpp"
#include "common/units.hpp"
#include "profiler/analysis/call/rules.hpp"

namespace gtune {
namespace {

Evidence idle_evidence(const CauseTime& cause_time) {
  return {"GPU idle", cause_time.exposed_us, Unit::kMicroseconds};
}

std::string time_of_each(double time_us, std::int64_t count) {
  return format_time(time_us / static_cast<double>(std::max<std::int64_t>(count, 1)));
}

/// A trace does not show what the host does with the results that it waits for.
std::string advice_on_waits(const TimeAttribution& attribution) {
  if (attribution[Cause::kSync].count > 0) {
    return "If the host only reports these numbers, keep them on the GPU, and fetch them at the end or every "
           "many steps. If the host uses them to make a decision, "
           "make that decision in a kernel.";
  }
  const std::string needed = " Keep each wait after which the host reads a result or reuses a buffer.";
  if (attribution.streams > 1)
    return "Order the streams with events (cudaStreamWaitEvent), and synchronise only after the loop." +
           needed;
  return "Synchronise only after the loop: a stream runs its work in order anyway." + needed;
}

/// A graph or a compiled function also replaces the script that runs between the launches. Its kernels still
/// have gaps, which were 0.3 us long on an H100.
double saved_by_graph_us(const CallFacts& facts) {
  constexpr double kGapInGraphUs = 0.3;
  const TimeAttribution& attribution = facts.attribution;
  const double gaps_us = attribution[Cause::kLaunch].exposed_us;
  if (facts.trace.framework() == Framework::kNone) return gaps_us;
  return gaps_us + facts.work_among(Cause::kLaunch) -
         kGapInGraphUs * static_cast<double>(attribution.kernels);
}

/// On an H100, batch normalisation took 45% less time in ResNet-50 once the channels came last.
void add_slower_normalisations(const CallFacts& facts, Finding& finding) {
  constexpr double kSaved = 0.45;
  const std::vector<EventLabel>& labels = facts.trace.trace().labels;
  std::vector<double> label_us(labels.size());
  for (const TraceEvent& event : facts.trace.events()) label_us[event.label] += in_us(event.duration_ns());
  double kernels_us = 0;
  double normalising_us = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i].activity != Activity::kKernel) continue;
    kernels_us += label_us[i];
    if (contains_any(labels[i].name, {"batch_norm_", "bn_fw_", "bn_bw_"}) &&
        !contains_any(labels[i].name, {"channels_last", "NHWC", "nhwc"}))
      normalising_us += label_us[i];
  }
  if (normalising_us == 0) return;
  const double steady_us = facts.attribution.compute_us() * normalising_us / kernels_us;
  finding.after_us -= kSaved * steady_us;
  finding.claim += fmt::format(" Batch normalisation takes another {}, and is slower in this layout too.",
                               facts.share(steady_us));
}

}  // namespace

Verdict judge_allocations(const CallFacts& facts) {
  const CauseTime& calls = facts.attribution[Cause::kAllocation];
  if (calls.exposed_us == 0) return {};
  // Freeing waits for the GPU, which exposes a script's slow launches.
  const double hidden_us = facts.trace.framework() != Framework::kNone
                               ? facts.hidden_without(Cause::kAllocation, facts.attribution.compute_us())
                               : 0;
  Finding finding =
      facts.finding(FindingId::kAllocationOverhead, Cause::kAllocation,
                    std::max(calls.exposed_us, facts.at_hosts_pace(calls.exposed_us + hidden_us)));
  finding.claim = fmt::format(
      "The GPU is idle for {} of the time while the host allocates and frees resources, mostly in {}.",
      facts.share(calls.exposed_us), calls.where.call(facts.trace));
  finding.evidence = {{"allocation calls", static_cast<double>(calls.count)}, idle_evidence(calls)};
  finding.advice = "Allocate once, before the loop, and reuse the allocation.";
  return finding;
}

Verdict judge_launches(const CallFacts& facts) {
  constexpr std::int64_t kFewest = 4;
  const TimeAttribution& attribution = facts.attribution;
  const CauseTime& gaps = attribution[Cause::kLaunch];
  if (attribution.launches * facts.repeats < kFewest || gaps.exposed_us == 0) return {};
  // A graph cannot read values back, and a framework takes longer to start one than to make a few launches.
  constexpr std::int64_t kFewestBetweenReads = 16;
  if (facts.trace.framework() != Framework::kNone &&
      attribution.launches <
          kFewestBetweenReads * std::min(attribution.waits, attribution[Cause::kSync].count))
    return {};
  Finding finding = facts.finding(FindingId::kLaunchBound, Cause::kLaunch, saved_by_graph_us(facts));
  finding.claim = fmt::format(
      "Kernels of {} finish sooner than the host can launch the next, so the GPU is idle for {} of the "
      "time.",
      time_of_each(attribution.kernels_us, attribution.kernels), facts.share(gaps.exposed_us));
  finding.evidence = {{"launches", static_cast<double>(attribution.launches)},
                      {"kernels", attribution.compute_us(), Unit::kMicroseconds},
                      idle_evidence(gaps)};
  finding.advice =
      "Capture these launches once in a CUDA graph, and replay the graph. A graph keeps the arguments that "
      "it was captured with, so put changing values in device memory. Fusing the kernels would be faster "
      "still, and so would one large grid in place of independent launches.";
  return finding;
}

Verdict judge_waits(const CallFacts& facts) {
  constexpr std::int64_t kFewest = 3;
  const TimeAttribution& attribution = facts.attribution;
  const CauseTime& waits = attribution[Cause::kSync];
  if (attribution.waits < kFewest || waits.exposed_us == 0) return {};
  const double starved_us = waits.exposed_us + attribution.host_work_after_waits_us;
  // Without the waits the host runs ahead, which also hides its launches and its own work. It cannot save
  // more time than it now spends waiting.
  const double gaps_us = measured_peak(facts.peaks, peak::kLaunchInGraph).value_or(0) *
                         static_cast<double>(attribution.launches);
  const double idle_us = starved_us + attribution[Cause::kLaunch].exposed_us - gaps_us;
  double saved_us = attribution.has_unseen_waiting
                        ? facts.at_hosts_pace(idle_us)
                        : std::min(idle_us, attribution.waiting_us + attribution.polling_operators_us);
  // A script also saves its operators' own time around the waits.
  if (facts.trace.framework() != Framework::kNone)
    saved_us = std::max(saved_us, std::min({idle_us, starved_us,
                                            attribution.total_us - attribution.launching_us -
                                                attribution[Cause::kHost].exposed_us}));
  Finding finding = facts.finding(FindingId::kSyncBound, Cause::kSync, saved_us);
  finding.claim = fmt::format(
      "The host waits for the GPU every {}, and the GPU then waits {} for its next work. Those gaps take {} "
      "of the time.",
      time_of_each(attribution.total_us, attribution.waits), time_of_each(starved_us, attribution.waits),
      facts.share(starved_us));
  finding.evidence = {{"waits", static_cast<double>(attribution.waits)},
                      {"downloads of a few numbers", static_cast<double>(waits.count)},
                      {"GPU idle", starved_us, Unit::kMicroseconds}};
  finding.advice = advice_on_waits(attribution);
  return finding;
}

Verdict judge_host_work(const CallFacts& facts) {
  const CauseTime& work = facts.attribution[Cause::kHost];
  if (work.exposed_us == 0) return {};
  // Even on the GPU or in vectorized code, the work takes some time.
  constexpr double kLeftOfWork = 0.02;
  const bool brings_copies = facts.attribution.round_trips.are_for_host_work();
  Finding finding = facts.finding(
      FindingId::kHostBound, Cause::kHost,
      facts.at_hosts_pace(work.exposed_us * (1 - kLeftOfWork) +
                          (brings_copies ? facts.attribution[Cause::kRoundTrip].exposed_us : 0)));
  constexpr double kLoadingWorkers = 8;
  if (finding.place.framework_operator == kDataLoader)
    finding.after_us = std::max(finding.after_us, work.exposed_us / kLoadingWorkers);
  finding.claim = fmt::format(
      "The GPU is idle for {} of the time while the thread that launches its work runs host code, for {} at "
      "a time.",
      facts.share(work.exposed_us), time_of_each(work.exposed_us, work.count));
  finding.evidence = {{"idle periods", static_cast<double>(work.count)}, idle_evidence(work)};
  finding.advice =
      "Move that host code to the GPU, or to other threads that run while the GPU does. Do it once before "
      "the loop only if its result is the same in every iteration.";
  if (brings_copies) {
    finding.claim += fmt::format(" It stands between a download and an upload, which take another {}.",
                                 facts.share(facts.attribution[Cause::kRoundTrip].exposed_us));
    finding.advice =
        "If this work computes the upload from the download, do it on the GPU, so that the data can stay "
        "there. Sums may then round differently.";
  }
  return finding;
}

Verdict judge_conversions(const CallFacts& facts) {
  const CauseTime& conversions = facts.attribution[Cause::kConversion];
  // If there is no other kernel to fuse them into, the conversions are the program's real work.
  const CauseTime& others = facts.attribution[Cause::kCompute];
  if (conversions.count == 0 || 10 * others.exposed_us < conversions.exposed_us) return {};
  const double launches_left =
      1 - static_cast<double>(conversions.count) / static_cast<double>(conversions.count + others.count);
  Finding finding = facts.finding(FindingId::kConversionKernels, Cause::kConversion,
                                  facts.at_hosts_pace(conversions.exposed_us, launches_left));
  finding.claim = fmt::format(
      "Conversion kernels take {} of the time. Their names suggest that they only change the data's type or "
      "layout.",
      facts.share(conversions.exposed_us));
  finding.evidence = {{"conversions", static_cast<double>(conversions.count)},
                      {"conversion time", conversions.exposed_us, Unit::kMicroseconds},
                      {"other kernels", others.exposed_us, Unit::kMicroseconds}};
  finding.advice =
      "Convert the data inside the kernel that uses it, or keep it in one layout. Keeping it in one type "
      "changes how it is rounded.";
  if (changes_image_layout(finding.place.kernel)) add_slower_normalisations(facts, finding);
  return finding;
}

}  // namespace gtune
