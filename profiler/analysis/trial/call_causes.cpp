#include "profiler/analysis/trial/siblings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/trial/call_model.hpp"
#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {
namespace {

std::int64_t streams_of(const Trial& trial) { return integer_or(trial.config, "streams", 1); }

struct Remedy {
  const char* advice;
  const Observed* sibling;      ///< A trial that applies this remedy, if there is one.
  const char* claim = nullptr;  ///< Replaces the claim if this remedy is the best.
};

/// A possible cause outside a trial's kernels.
struct Hypothesis {
  FindingId id;
  std::string claim;
  std::vector<Evidence> evidence;
  Verdict estimate;     ///< Of the first remedy. If it has evidence, that replaces the evidence above.
  const char* setting;  ///< The setting that applies the first remedy.
  std::vector<Remedy> remedies;
};

class CallAnalysis {
 public:
  explicit CallAnalysis(const Siblings& siblings)
      : siblings_{siblings},
        trial_{siblings.subject().trial},
        peaks_{siblings.records().peaks},
        mode_{memory_mode(trial_.config)},
        roofline_{roofline_bound_of(trial_, siblings.records().device, peaks_)},
        alone_{siblings.kernel_alone()},
        model_{siblings} {}

  std::vector<Finding> findings() && {
    round_trips();
    if (mode_ == MemoryMode::kPageable || mode_ == MemoryMode::kStaged) pageable_copies();
    if (caller_memory(mode_) == CallerMemory::kManaged && !shares_memory(peaks_)) page_faults();
    if (has_pipeline() || mode_ == MemoryMode::kPageable) small_copies();
    if (has_pipeline()) no_overlap();
    if (mode_ == MemoryMode::kPinned && shares_memory(peaks_)) needless_copies();
    if (mode_ == MemoryMode::kMapped) unoverlapped_mapping();
    if (mode_ == MemoryMode::kStaged) slow_staging();
    launch_bound();
    if (std::optional<Finding> crossing = transfer_bound()) findings_.push_back(std::move(*crossing));
    return std::move(findings_);
  }

 private:
  [[nodiscard]] bool has_pipeline() const {
    return mode_ == MemoryMode::kPinned || mode_ == MemoryMode::kStaged;
  }
  [[nodiscard]] const char* wording(const char* over_pcie, const char* on_shared_memory) const {
    return shares_memory(peaks_) ? on_shared_memory : over_pcie;
  }
  [[nodiscard]] double bytes() const {
    return static_cast<double>(trial_.work.input_bytes + trial_.work.output_bytes);
  }
  [[nodiscard]] std::vector<Evidence> traffic() const {
    std::vector<Evidence> evidence{{"input and output", bytes(), Unit::kBytes, EvidenceSource::kTrial},
                                   {"bytes per second over the call", bytes() / median_of(trial_) / 1e3,
                                    Unit::kGigabytesPerSecond, EvidenceSource::kTrial}};
    if (roofline_) evidence.push_back(bound_evidence(*roofline_));
    return evidence;
  }

  /// The nearest sibling with the same kernel and workload in that mode.
  [[nodiscard]] const Observed* in_mode(MemoryMode mode,
                                        std::initializer_list<std::string_view> varied = {}) const {
    const auto fits = [&](const Trial& other) {
      return other.workload == trial_.workload && same_kernel(other, trial_) &&
             memory_mode(other.config) == mode;
    };
    return siblings_.nearest(trial_, fits, varied);
  }

  /// The nearest with the same kernel and mode, on as many frames or more.
  [[nodiscard]] const Observed* varying(std::initializer_list<std::string_view> varied,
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

  /// Turns a hypothesis into a finding. A sibling that applies a remedy confirms or overrules the estimate.
  /// A sibling measures only one finding, so settle the more specific hypotheses first.
  void settle(const Hypothesis& hypothesis) {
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

  void round_trips() {
    if (!makes_round_trips(trial_)) return;
    const auto fits = [&](const Trial& other) {
      const auto agrees = [](const ConfigDifference& difference) {
        return difference.name == "variant" || difference.from.empty() || difference.to.empty();
      };
      return !makes_round_trips(other) && std::ranges::all_of(differences(trial_, other), agrees) &&
             std::ranges::equal(other.kernels, trial_.kernels, {}, &KernelReport::name, &KernelReport::name);
    };
    settle({FindingId::kRoundTrips,
            "Each step downloads its result, and the next step uploads it again.",
            traffic(),
            model_.modelled(judge_round_trips),
            "variant=resident",
            {{"Keep the intermediate results on the GPU", siblings_.nearest(trial_, fits)}}});
  }

  void pageable_copies() {
    const bool staged = mode_ == MemoryMode::kStaged;
    Hypothesis hypothesis{
        FindingId::kPageableCopies,
        fmt::format("The data is in pageable memory, so {} every byte through a pinned buffer.",
                    staged ? "host threads copy" : "the driver copies"),
        traffic(),
        model_.judged(judge_pageable_copies),
        "memory=pinned",
        {{"Keep the frames in pinned memory", in_mode(MemoryMode::kPinned)}}};
    if (!staged && hypothesis.remedies.front().sibling == nullptr) {
      hypothesis.remedies.push_back({"Let threads stage the frames",
                                     in_mode(MemoryMode::kStaged, {"chunk", "streams", "graph", "pieces"})});
    }
    settle(hypothesis);
  }

  void page_faults() {
    const bool faults = mode_ == MemoryMode::kManaged;
    Hypothesis hypothesis{
        FindingId::kPageFaults,
        faults ? "Managed pages migrate on demand, so both the kernel and the host stall on page faults."
               : "Managed pages move both ways in every call, and the host must map them again.",
        traffic(),
        model_.judged(judge_page_faults),
        "memory=pinned",
        {{"Copy from pinned memory", in_mode(MemoryMode::kPinned)}}};
    if (faults) hypothesis.remedies.push_back({"Prefetch the pages", in_mode(MemoryMode::kPrefetched)});
    settle(hypothesis);
  }

  void small_copies() {
    if (!model_.modelled(judge_small_copies)) return;
    const auto larger = [&](const Trial& other) { return chunk_of(other) > chunk_of(trial_); };
    std::vector<Evidence> evidence = traffic();
    evidence.push_back(
        {"largest copy", static_cast<double>(chunk_bytes_of(trial_)), Unit::kBytes, EvidenceSource::kTrial});
    settle({FindingId::kSmallCopies,
            "The copies are so small that their fixed overhead takes longer than moving the data.",
            evidence,
            model_.judged(judge_small_copies),
            "16 times the chunk, and a batch that holds it",
            {{"Move more frames with each copy", varying({"batch", "chunk"}, larger)}}});
  }

  void no_overlap() {
    const bool alone = trial_.workload.batch == 1;
    const bool serial = streams_of(trial_) == 1;
    const auto overlaps_more = [&](const Trial& other) {
      return (alone || other.workload == trial_.workload) &&
             (streams_of(other) > streams_of(trial_) || (!serial && chunk_of(other) < chunk_of(trial_)));
    };
    Hypothesis hypothesis{
        FindingId::kNoOverlap,
        serial ? "The upload, the kernel and the download run one after another, with no overlap."
               : wording("The chunks overlap too little to keep the host interconnect busy.",
                         "The chunks overlap too little."),
        traffic(),
        model_.judged(judge_overlap),
        alone ? "batch=16 streams=4" : "streams=4",
        {{alone ? "Pass several frames in a call, and overlap them" : "Keep more chunks in flight",
          varying({"batch", "chunk", "streams"}, overlaps_more)}}};
    if (mode_ == MemoryMode::kPinned && !shares_memory(peaks_)) {
      hypothesis.remedies.push_back({"Let the kernel read and write the host's memory",
                                     in_mode(MemoryMode::kMapped),
                                     "The copies use the host interconnect less efficiently than the "
                                     "kernel's own loads and stores do."});
    }
    settle(hypothesis);
  }

  void needless_copies() {
    settle({FindingId::kTransferBound,
            "This embedded device shares its memory with the host, so the copies are unnecessary.",
            traffic(),
            alone_ != nullptr ? model_.judged(judge_transfers) : model_.traced(judge_transfers),
            "memory=mapped",
            {{"Let the kernel read and write the host's memory", in_mode(MemoryMode::kMapped)}}});
  }

  void unoverlapped_mapping() {
    const Observed* copying = in_mode(MemoryMode::kPinned, {"chunk", "streams", "graph"});
    if (copying == nullptr) return;
    settle(
        {FindingId::kNoOverlap,
         wording("The kernel's own loads and stores use the host interconnect less efficiently than the copy "
                 "engines do.",
                 "The kernel is so much slower on host memory than on device memory that copying is faster."),
         traffic(),
         {},
         "memory=pinned",
         {{"Copy the data instead", copying}}});
  }

  void slow_staging() {
    const Observed* other = varying({"copy_threads", "pieces"}, [&](const Trial& candidate) {
      return candidate.workload == trial_.workload &&
             integer_or(candidate.config, "graph", 0) == integer_or(trial_.config, "graph", 0);
    });
    if (other == nullptr) return;
    settle({FindingId::kHostBound,
            "The GPU waits for the host threads that stage the data.",
            traffic(),
            model_.traced(judge_host_work),
            "copy_threads",
            {{"Change how the data is staged", other}}});
  }

  /// Tracing slows launches down, so only the model is asked.
  void launch_bound() {
    const LaunchCost cost = launch_cost_of(trial_, peaks_);
    if (cost.total_us == 0) return;
    Hypothesis hypothesis{
        FindingId::kLaunchBound,
        fmt::format("Launching {}{} takes about {}.",
                    cost.launches == 1 ? "its kernel" : fmt::format("{} kernels", cost.launches),
                    cost.with_wait_us ? " and waiting for the GPU" : "", format_time(cost.total_us)),
        {{"launches", static_cast<double>(cost.launches), Unit::kCount, EvidenceSource::kLaunch},
         {"an empty launch", cost.each_us, Unit::kMicroseconds, EvidenceSource::kPeaks}},
        model_.modelled(judge_launches),
        "16 times the batch",
        {}};
    if (cost.with_wait_us)
      hypothesis.evidence.push_back(
          {"an empty launch and its wait", *cost.with_wait_us, Unit::kMicroseconds, EvidenceSource::kPeaks});

    const bool matters = hypothesis.estimate && hypothesis.estimate->speedup() >= kLeastSpeedup;
    // If a sibling saves far more time than the launches cost, its speedup has another cause.
    const auto is_covered = [&](const Trial& other) {
      return median_of(trial_) - time_for_batch_of(trial_, other) <= 2 * cost.total_us;
    };
    if (matters || is_on_gpu(trial_)) {
      const auto larger = [&](const Trial& other) {
        return chunk_of(other) > chunk_of(trial_) && is_covered(other);
      };
      hypothesis.remedies.push_back({"Give each launch more frames", varying({"batch", "chunk"}, larger)});
    }
    const Observed* replayed = has_pipeline() && !cost.in_graph ? varying({}, is_covered) : nullptr;
    if (replayed != nullptr) hypothesis.remedies.push_back({"Replay the launches as a graph", replayed});
    if (!hypothesis.remedies.empty()) settle(hypothesis);
  }

  [[nodiscard]] std::optional<Finding> transfer_bound() const {
    const double time_us = median_of(trial_);
    const Observed* kernel = alone_ != nullptr ? alone_ : siblings_.fastest_kernel_alone();
    if (kernel == nullptr || shares_memory(peaks_) || !model_.modelled(judge_transfers)) return {};
    const double kernel_us = median_of(kernel->trial);
    const char* which = alone_ != nullptr ? "the kernel alone" : "the fastest kernel alone";
    Finding finding{FindingId::kTransferBound,
                    fmt::format("Transfers take most of the call; {} takes {} of it.", which,
                                format_share(kernel_us / time_us)),
                    traffic()};
    finding.evidence.push_back(time_evidence(which, kernel->trial));
    measure_by(finding, trial_, kernel->trial, "Keep the data on the GPU between the steps of your program");
    if (alone_ == nullptr) {
      finding.speedup_source = SpeedupSource::kEstimated;
      finding.measured_by.reset();
    }
    return finding;
  }

  const Siblings& siblings_;
  const Trial& trial_;
  const Peaks& peaks_;
  MemoryMode mode_;
  std::optional<RooflineBound> roofline_;
  const Observed* alone_;
  CallModel model_;
  std::vector<const Observed*> measures_;  ///< The siblings that have measured a finding.
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> call_causes(const Siblings& siblings) { return CallAnalysis{siblings}.findings(); }

}  // namespace gtune
