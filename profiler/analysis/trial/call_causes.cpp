#include "profiler/analysis/trial/causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/trial/call_model.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/hypotheses.hpp"

namespace gtune {
namespace {

std::int64_t streams_of(const Trial& trial) { return integer_or(trial.config, "streams", 1); }

class CallAnalysis {
 public:
  explicit CallAnalysis(const Siblings& siblings)
      : siblings_{siblings},
        trial_{siblings.subject().trial},
        peaks_{siblings.records().peaks},
        mode_{memory_mode(trial_.config)},
        roofline_{roofline_bound_of(trial_, siblings.records().device, peaks_)},
        alone_{siblings.kernel_alone()},
        model_{siblings},
        tester_{siblings} {}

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
    std::vector<Finding> findings = tester_.findings();
    if (std::optional<Finding> crossing = transfer_bound()) findings.push_back(std::move(*crossing));
    return findings;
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

  void round_trips() {
    if (!makes_round_trips(trial_)) return;
    const auto fits = [&](const Trial& other) {
      const auto agrees = [](const ConfigDifference& difference) {
        return difference.name == "variant" || difference.from.empty() || difference.to.empty();
      };
      return !makes_round_trips(other) && std::ranges::all_of(differences(trial_, other), agrees) &&
             std::ranges::equal(other.kernels, trial_.kernels, {}, &KernelReport::name, &KernelReport::name);
    };
    tester_.settle({FindingId::kRoundTrips,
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
        {{"Keep the frames in pinned memory", tester_.in_mode(MemoryMode::kPinned)}}};
    if (!staged && hypothesis.remedies.front().sibling == nullptr) {
      hypothesis.remedies.push_back(
          {"Let threads stage the frames",
           tester_.in_mode(MemoryMode::kStaged, {"chunk", "streams", "graph", "pieces"})});
    }
    tester_.settle(hypothesis);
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
        {{"Copy from pinned memory", tester_.in_mode(MemoryMode::kPinned)}}};
    if (faults)
      hypothesis.remedies.push_back({"Prefetch the pages", tester_.in_mode(MemoryMode::kPrefetched)});
    tester_.settle(hypothesis);
  }

  void small_copies() {
    if (!model_.modelled(judge_small_copies)) return;
    const auto larger = [&](const Trial& other) { return chunk_of(other) > chunk_of(trial_); };
    std::vector<Evidence> evidence = traffic();
    evidence.push_back(
        {"largest copy", static_cast<double>(chunk_bytes_of(trial_)), Unit::kBytes, EvidenceSource::kTrial});
    tester_.settle({FindingId::kSmallCopies,
                    "The copies are so small that their fixed overhead takes longer than moving the data.",
                    evidence,
                    model_.judged(judge_small_copies),
                    "16 times the chunk, and a batch that holds it",
                    {{"Move more frames with each copy", tester_.varying({"batch", "chunk"}, larger)}}});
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
          tester_.varying({"batch", "chunk", "streams"}, overlaps_more)}}};
    if (mode_ == MemoryMode::kPinned && !shares_memory(peaks_)) {
      hypothesis.remedies.push_back({"Let the kernel read and write the host's memory",
                                     tester_.in_mode(MemoryMode::kMapped),
                                     "The copies use the host interconnect less efficiently than the "
                                     "kernel's own loads and stores do."});
    }
    tester_.settle(hypothesis);
  }

  void needless_copies() {
    tester_.settle(
        {FindingId::kTransferBound,
         "This embedded device shares its memory with the host, so the copies are unnecessary.",
         traffic(),
         alone_ != nullptr ? model_.judged(judge_transfers) : model_.traced(judge_transfers),
         "memory=mapped",
         {{"Let the kernel read and write the host's memory", tester_.in_mode(MemoryMode::kMapped)}}});
  }

  void unoverlapped_mapping() {
    const Observed* copying = tester_.in_mode(MemoryMode::kPinned, {"chunk", "streams", "graph"});
    if (copying == nullptr) return;
    tester_.settle(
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
    const Observed* other = tester_.varying({"copy_threads", "pieces"}, [&](const Trial& candidate) {
      return candidate.workload == trial_.workload &&
             integer_or(candidate.config, "graph", 0) == integer_or(trial_.config, "graph", 0);
    });
    if (other == nullptr) return;
    tester_.settle({FindingId::kHostBound,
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
      hypothesis.remedies.push_back(
          {"Give each launch more frames", tester_.varying({"batch", "chunk"}, larger)});
    }
    const Observed* replayed = has_pipeline() && !cost.in_graph ? tester_.varying({}, is_covered) : nullptr;
    if (replayed != nullptr) hypothesis.remedies.push_back({"Replay the launches as a graph", replayed});
    if (!hypothesis.remedies.empty()) tester_.settle(hypothesis);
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
    finding.evidence.push_back({which, kernel_us, Unit::kMicroseconds, EvidenceSource::kTrial});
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
  HypothesisTester tester_;
};

}  // namespace

std::vector<Finding> call_causes(const Siblings& siblings) { return CallAnalysis{siblings}.findings(); }

}  // namespace gtune
