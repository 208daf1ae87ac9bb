#include "profiler/analysis/trial/call_causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "db/records/units.hpp"
#include "profiler/analysis/call_findings.hpp"
#include "profiler/analysis/floor.hpp"
#include "profiler/analysis/trial/config_parts.hpp"
#include "profiler/analysis/trial/kernel_facts.hpp"

namespace gtune {
namespace {

/// Below this, starting a copy takes about as long as its bytes do.
constexpr double kSmallChunkBytes = 256e3;
/// Estimates of what batching gains assume so many times the frames.
constexpr double kLargerBatch = 16;
constexpr double kLaunchBoundShare = 0.25;

struct Remedy {
  const char* advice;
  const Observed* sibling;  ///< The trial that has tried it, if any.
};

struct Suspicion {
  FindingId id;
  std::string claim;
  std::vector<Evidence> evidence;
  std::optional<double> estimate_us;  ///< For the first remedy.
  const char* setting;                ///< That gives the first remedy.
  std::vector<Remedy> remedies;
};

std::int64_t streams_of(const Trial& trial) { return integer_or(trial.config, "streams", 1); }
std::int64_t chunk_of(const Trial& trial) { return integer_or(trial.config, "chunk", trial.workload.batch); }

class CallJudge {
 public:
  explicit CallJudge(const Siblings& siblings)
      : siblings_{siblings},
        trial_{siblings.subject().trial},
        limits_{siblings.records().limits},
        mode_{memory_mode(trial_.config)},
        floor_{floor_of(trial_, siblings.records().device, limits_)},
        alone_{siblings.kernel_alone()} {
    if (const auto& trace = siblings.subject().trace) traced_ = call_findings(*trace, limits_);
  }

  /// The more specific causes come first, since one sibling is the measure of one finding.
  std::vector<Finding> findings() && {
    round_trips();
    if (mode_ == MemoryMode::kPageable || mode_ == MemoryMode::kStaged) pageable_copies();
    if (caller_memory(mode_) == CallerMemory::kManaged) page_faults();
    if (has_pipeline() || mode_ == MemoryMode::kPageable) small_copies();
    if (has_pipeline()) no_overlap();
    if (mode_ == MemoryMode::kMapped) unoverlapped_mapping();
    if (mode_ == MemoryMode::kStaged) slow_staging();
    launch_bound();
    if (caller_memory(mode_) == CallerMemory::kPinned) transfer_bound();
    return std::move(findings_);
  }

 private:
  [[nodiscard]] bool has_pipeline() const {
    return mode_ == MemoryMode::kPinned || mode_ == MemoryMode::kStaged;
  }
  [[nodiscard]] double bytes() const {
    return static_cast<double>(trial_.work.input_bytes + trial_.work.output_bytes);
  }
  [[nodiscard]] double chunk_bytes() const {
    const std::int64_t frame_bytes =
        std::max(trial_.work.input_bytes, trial_.work.output_bytes) / trial_.workload.batch;
    return static_cast<double>(frame_bytes * chunk_of(trial_));
  }
  [[nodiscard]] std::vector<Evidence> traffic() const {
    std::vector<Evidence> evidence{{"input and output", bytes(), Unit::kBytes, EvidenceSource::kTrial},
                                   {"their rate over the call", bytes() / median_of(trial_) / 1e3,
                                    Unit::kGigabytesPerSecond, EvidenceSource::kTrial}};
    if (floor_)
      evidence.push_back(
          {floor_->resource + " floor", floor_->time_us, Unit::kMicroseconds, EvidenceSource::kLimits});
    return evidence;
  }

  /// Up, through the kernel and down from pinned memory: one after the other, or all at once.
  [[nodiscard]] std::optional<double> serial_us() const {
    if (alone_ == nullptr || !limits_.contains(limit::kUpload) || !limits_.contains(limit::kDownload))
      return {};
    return static_cast<double>(trial_.work.input_bytes) / limits_.at(limit::kUpload) / 1e3 +
           static_cast<double>(trial_.work.output_bytes) / limits_.at(limit::kDownload) / 1e3 +
           median_of(alone_->trial) + limit_or_zero(limit::kLaunchAndWait);
  }
  [[nodiscard]] std::optional<double> overlapped_us() const {
    if (alone_ == nullptr || !floor_) return {};
    return std::max(floor_->time_us, median_of(alone_->trial));
  }
  [[nodiscard]] double limit_or_zero(const char* name) const {
    return limits_.contains(name) ? limits_.at(name) : 0;
  }

  [[nodiscard]] const Observed* in_mode(MemoryMode mode,
                                        std::initializer_list<std::string_view> varied = {}) const {
    const auto fits = [&](const Trial& other) {
      return other.workload == trial_.workload && same_kernel(other, trial_) &&
             memory_mode(other.config) == mode;
    };
    return siblings_.nearest(trial_, fits, varied);
  }
  /// The same kernel and mode, on as many frames or more.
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

  void settle(const Suspicion& suspicion) {
    const double time_us = median_of(trial_);
    Finding finding{suspicion.id,
                    suspicion.claim,
                    suspicion.evidence,
                    fmt::format("{}: {}.", suspicion.remedies.front().advice, suspicion.setting),
                    time_us,
                    suspicion.estimate_us.value_or(time_us)};
    // A call on the card is timed in a graph and traced outside one, so its trace tells only of its copies.
    const auto traced = std::ranges::find(traced_, suspicion.id, &Finding::id);
    if (traced != traced_.end() && (mode_ != MemoryMode::kDevice || suspicion.id == FindingId::kRoundTrips)) {
      finding.evidence = traced->evidence;
      finding.after_us = time_us / traced->gain();
    }
    if (floor_) finding.after_us = std::max(finding.after_us, floor_->time_us);

    const Remedy* best = nullptr;
    for (const Remedy& remedy : suspicion.remedies) {
      if (remedy.sibling == nullptr || !siblings_.beats(remedy.sibling->trial, trial_)) continue;
      if (best == nullptr || siblings_.beats(remedy.sibling->trial, best->sibling->trial)) best = &remedy;
    }
    if (best != nullptr) {
      if (std::ranges::count(measures_, best->sibling) > 0) return;
      measures_.push_back(best->sibling);
      measure_by(finding, trial_, best->sibling->trial, best->advice);
    } else if (suspicion.remedies.front().sibling != nullptr) {
      return;
    }
    if (finding.gain() >= kLeastTrialGain) findings_.push_back(std::move(finding));
  }

  /// All configurations with round trips move the same bytes, so a trace of any of them tells how many.
  [[nodiscard]] std::optional<double> without_trips_us() const {
    for (const Observed& other : siblings_.records().others) {
      if (!other.trace || other.trial.workload != trial_.workload || !makes_round_trips(other.trial))
        continue;
      double extra_bytes = is_on_card(other.trial) ? 0 : -bytes();
      for (const TraceEvent& event : other.trace->events) {
        if (event.activity == Activity::kUpload || event.activity == Activity::kDownload)
          extra_bytes += static_cast<double>(event.bytes);
      }
      if (extra_bytes > 0 && limits_.contains(limit::kUpload))
        return median_of(trial_) - extra_bytes / limits_.at(limit::kUpload) / 1e3;
    }
    return {};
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
            "Each step sends its result to the host, and the next step gets it from there again.",
            traffic(),
            without_trips_us(),
            "variant=resident",
            {{"Keep what lies between the steps on the card", siblings_.nearest(trial_, fits)}}});
  }

  void pageable_copies() {
    const bool staged = mode_ == MemoryMode::kStaged;
    Suspicion suspicion{
        FindingId::kPageableCopies,
        fmt::format("The data lies in pageable memory, so {} every byte through a pinned buffer.",
                    staged ? "host threads copy" : "the driver copies"),
        traffic(),
        streams_of(trial_) > 1 ? overlapped_us() : serial_us(),
        "memory=pinned",
        {{"Keep the frames in pinned memory", in_mode(MemoryMode::kPinned)}}};
    if (!staged && suspicion.remedies.front().sibling == nullptr) {
      suspicion.remedies.push_back({"Let threads stage the frames",
                                    in_mode(MemoryMode::kStaged, {"chunk", "streams", "graph", "pieces"})});
    }
    settle(suspicion);
  }

  void page_faults() {
    const bool faults = mode_ == MemoryMode::kManaged;
    Suspicion suspicion{
        FindingId::kPageFaults,
        faults ? "Managed pages cross the link on demand: the kernel and the host each stop for faults."
               : "Managed pages move both ways in every call, and the host must map them again.",
        traffic(),
        serial_us(),
        "memory=pinned",
        {{"Copy from pinned memory", in_mode(MemoryMode::kPinned)}}};
    if (faults) suspicion.remedies.push_back({"Prefetch the pages", in_mode(MemoryMode::kPrefetched)});
    settle(suspicion);
  }

  void small_copies() {
    if (chunk_bytes() >= kSmallChunkBytes) return;
    std::optional<double> estimate_us = overlapped_us();
    if (estimate_us) *estimate_us += (median_of(trial_) - *estimate_us) / kLargerBatch;
    const auto larger = [&](const Trial& other) { return chunk_of(other) > chunk_of(trial_); };
    std::vector<Evidence> evidence = traffic();
    evidence.push_back({"largest copy", chunk_bytes(), Unit::kBytes, EvidenceSource::kTrial});
    settle({FindingId::kSmallCopies,
            "The copies are so small that starting them takes longer than their bytes do.",
            evidence,
            estimate_us,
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
    Suspicion suspicion{
        FindingId::kNoOverlap,
        serial ? "Upload, kernel and download take turns, so each direction of the link mostly waits."
               : "Too few chunks are in flight to keep both directions of the link busy.",
        traffic(),
        {},
        alone ? "batch=16 streams=4" : "streams=4",
        {{alone ? "Pass several frames in a call, and overlap them" : "Keep more chunks in flight",
          varying({"batch", "chunk", "streams"}, overlaps_more)}}};
    if (mode_ == MemoryMode::kPinned) {
      if (serial && chunk_bytes() >= kSmallChunkBytes) suspicion.estimate_us = overlapped_us();
      suspicion.remedies.push_back(
          {"Let the kernel read and write the host's memory", in_mode(MemoryMode::kMapped)});
    }
    settle(suspicion);
  }

  void unoverlapped_mapping() {
    const Observed* copying = in_mode(MemoryMode::kPinned, {"chunk", "streams", "graph"});
    if (copying == nullptr) return;
    settle({FindingId::kNoOverlap,
            "The kernel's own loads and stores do not keep the link as busy as the copy engines do.",
            traffic(),
            {},
            "memory=pinned",
            {{"Copy instead", copying}}});
  }

  void slow_staging() {
    const Observed* other = varying({"copy_threads", "pieces"}, [&](const Trial& candidate) {
      return candidate.workload == trial_.workload &&
             integer_or(candidate.config, "graph", 0) == integer_or(trial_.config, "graph", 0);
    });
    if (other == nullptr) return;
    settle({FindingId::kHostBound,
            "The link waits for the host threads that stage the data.",
            traffic(),
            {},
            "copy_threads",
            {{"Stage differently", other}}});
  }

  void launch_bound() {
    const bool in_graph = mode_ == MemoryMode::kDevice || integer_or(trial_.config, "graph", 0) != 0;
    const auto launches = static_cast<double>(launch_count(trial_));
    const double each_us = limit_or_zero(in_graph ? limit::kLaunchInGraph : limit::kLaunchQueued);
    const double cost_us =
        launches * each_us +
        (mode_ == MemoryMode::kDevice ? 0 : limit_or_zero(limit::kLaunchAndWait) - each_us);
    const bool matters = launches > 0 && cost_us >= kLaunchBoundShare * median_of(trial_);
    const bool could_replay = has_pipeline() && !in_graph;
    Suspicion suspicion{FindingId::kLaunchBound,
                        fmt::format("Launching {} takes about {}, and the card then has to fill and drain.",
                                    launches == 1 ? "its kernel" : fmt::format("{} kernels", launches),
                                    format_time(std::min(cost_us, median_of(trial_)))),
                        {{"launches", launches, Unit::kCount, EvidenceSource::kLaunch},
                         {"an empty launch", each_us, Unit::kMicroseconds, EvidenceSource::kLimits}},
                        {},
                        "16 times the batch",
                        {}};
    if (launches == 0 || each_us == 0) return;
    if (matters)
      suspicion.estimate_us =
          median_of(trial_) - std::min(cost_us, median_of(trial_)) * (1 - 1 / kLargerBatch);
    if (matters || mode_ == MemoryMode::kDevice) {
      const auto larger = [&](const Trial& other) { return chunk_of(other) > chunk_of(trial_); };
      suspicion.remedies.push_back({"Give each launch more frames", varying({"batch", "chunk"}, larger)});
    }
    const Observed* replayed = could_replay ? varying({}, [](const Trial&) { return true; }) : nullptr;
    if (replayed != nullptr) suspicion.remedies.push_back({"Replay the launches as a graph", replayed});
    if (!suspicion.remedies.empty()) settle(suspicion);
  }

  void transfer_bound() {
    const double time_us = median_of(trial_);
    const auto on_card = [&](const Trial& other) {
      return other.workload == trial_.workload && is_on_card(other);
    };
    const Observed* kernel = alone_ != nullptr ? alone_ : siblings_.fastest(on_card);
    if (chunk_bytes() < kSmallChunkBytes || kernel == nullptr) return;
    const double kernel_us = median_of(kernel->trial);
    if (kernel_us > time_us / 2) return;
    std::vector<Evidence> evidence = traffic();
    evidence.push_back({"the kernel alone", kernel_us, Unit::kMicroseconds, EvidenceSource::kTrial});
    Finding finding{FindingId::kTransferBound,
                    fmt::format("Crossing the link takes most of the call; the kernel alone needs {} of it.",
                                format_share(kernel_us / time_us)),
                    evidence};
    measure_by(finding, trial_, kernel->trial, "Keep the data on the card between the steps of your program");
    findings_.push_back(std::move(finding));
  }

  const Siblings& siblings_;
  const Trial& trial_;
  const Limits& limits_;
  MemoryMode mode_;
  std::optional<Floor> floor_;
  const Observed* alone_;
  std::vector<Finding> traced_;
  std::vector<const Observed*> measures_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> call_causes(const Siblings& siblings) { return CallJudge{siblings}.findings(); }

}  // namespace gtune
