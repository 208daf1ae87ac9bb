#include <fmt/core.h>

#include "profiler/analysis/call/rules.hpp"

namespace gtune {
namespace {

/// The advice claims only what the tracer saw of the host's writes, and nothing about the host's reads.
std::string advice_on_round_trips(const RoundTripCounts& trips) {
  const std::int64_t all = trips.unchanged + trips.like_unchanged + trips.unknown;
  std::string advice;
  if (trips.unchanged == all) {
    advice = "The host does not change these buffers, so leave";
  } else if (trips.unchanged > 0) {
    advice = fmt::format(
        "The host changed nothing in the {} of {} round trips that were checked. If that holds for all, "
        "leave",
        trips.unchanged, all);
  } else {
    advice = "Whether the host edits these buffers was not checked. Only if it does not, leave";
  }
  advice += " the result on the GPU for the next kernel, and download only what the host reads.";
  if (trips.span_gpu_work)
    advice += " If the work between the two copies overwrites the result, save it with a copy on the GPU.";
  if (trips.edited > 0)
    advice += fmt::format(" The host does edit the buffers of {} other round trips, which must stay.",
                          trips.edited);
  return advice;
}

}  // namespace

Verdict judge_round_trips(const CallFacts& facts) {
  const CauseTime& copies = facts.attribution[Cause::kRoundTrip];
  if (copies.count == 0 || facts.attribution.round_trips.are_for_host_work()) return {};
  // A script also stops allocating and freeing the arrays on the host.
  const double arrays_us =
      facts.trace.framework() != Framework::kNone ? facts.work_among(Cause::kRoundTrip) : 0;
  double saved_us =
      copies.exposed_us + facts.hidden_without(Cause::kRoundTrip, facts.attribution.compute_us() + arrays_us);
  // The copies at the two ends of the loop have their other halves outside it.
  for (const Cause cause : {Cause::kPageable, Cause::kTransfer})
    saved_us += facts.attribution.are_nearly_all_round_trips(cause) ? facts.attribution[cause].exposed_us : 0;
  // The copies empty the host's caches, so its launches now take about twice as long as they will. But work
  // that moves to the GPU brings more launches.
  const double launching_left = facts.attribution.round_trips.with_work > 0 ? 1 : 0.5;
  Finding finding =
      facts.finding(FindingId::kRoundTrips, Cause::kRoundTrip, facts.at_hosts_pace(saved_us, launching_left));
  finding.claim =
      fmt::format("Results are downloaded and then at once uploaded again. These copies take {} of the time.",
                  facts.share(copies.exposed_us));
  finding.evidence = traffic_evidence("copies in round trips", copies);
  const RoundTripCounts& trips = facts.attribution.round_trips;
  finding.evidence.push_back({"round trips known to be unchanged", static_cast<double>(trips.unchanged)});
  finding.advice = advice_on_round_trips(trips);
  if (trips.with_work > 0) {
    finding.claim = fmt::format(
        "The host downloads a result, does a little work, and uploads about as much again. That takes {} of "
        "the time, mostly for the copies.",
        facts.share(copies.exposed_us));
    finding.advice =
        "If the upload is computed from the download, do that work on the GPU, and download only what the "
        "host needs. The work between the two copies must be kept.";
  }
  return finding;
}

}  // namespace gtune
