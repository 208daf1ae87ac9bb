#include <fmt/core.h>

#include <algorithm>

#include "common/units.hpp"
#include "profiler/analysis/call/rules.hpp"

namespace gtune {
namespace {

/// Copies of this size are long enough to hide what it takes to start them.
constexpr double kAmpleCopyBytes = 2 << 20;

std::optional<double> traffic_at_peak_us(const Traffic& traffic, const Peaks& peaks) {
  return time_at_peak_us(traffic.bytes, traffic.up ? peak::kUpload : peak::kDownload, peaks);
}

/// The time to move a traffic's bytes in `copies` equal copies. Absent without measured peaks.
std::optional<double> time_as_us(const Traffic& traffic, double copies, bool pageable, const Peaks& peaks) {
  const auto one_us = copy_time_us(traffic.up, pageable, static_cast<double>(traffic.bytes) / copies, peaks);
  if (one_us) return *one_us * copies;
  // The first versions stored only the peak rates, which hold for pinned memory.
  return pageable ? std::nullopt : traffic_at_peak_us(traffic, peaks);
}

template <class Estimate>
std::optional<double> sum_over(const CauseTime& cause_time, const Estimate& estimate) {
  double sum_us = 0;
  for (const Traffic& traffic : cause_time.traffic) {
    const std::optional<double> part_us = estimate(traffic);
    if (!part_us) return std::nullopt;
    sum_us += *part_us;
  }
  return sum_us;
}

double gigabytes_per_second(std::int64_t bytes, double time_us) {
  return static_cast<double>(bytes) / time_us / 1e3;
}

/// The shortest time for the large pinned copies, if both directions run at once with no gaps.
double least_transfer_us(const CauseTime& transfers, const Peaks& peaks) {
  double least_us = time_at_peak_us(transfers.bytes(), peak::kBothWays, peaks).value_or(0);
  for (const Traffic& traffic : transfers.traffic)
    least_us = std::max(least_us, traffic_at_peak_us(traffic, peaks).value_or(traffic.busy_us));
  return least_us;
}

/// In a benchmark that works in place, every copy is part of a round trip. The other problems of those copies
/// are still worth reporting.
Cause or_round_trips(const TimeAttribution& attribution, Cause cause) {
  const std::vector<Traffic>& trips = attribution[Cause::kRoundTrip].traffic;
  const auto is_alike = [&](const Traffic& traffic) {
    return traffic.pageable == (cause == Cause::kPageable);
  };
  return attribution.round_trips.with_work == 0 && attribution.are_nearly_all_round_trips(cause) &&
                 std::ranges::all_of(trips, is_alike)
             ? Cause::kRoundTrip
             : cause;
}

/// Copies in a row merge as they are. Those with kernels between them have to be batched.
bool comes_in_rows(const Traffic& traffic) { return traffic.rows > 0 && traffic.count >= 4 * traffic.rows; }

std::string advice_on_transfers(const TimeAttribution& attribution) {
  if (attribution.round_trips.edited > 0) {
    return "The host edits the data between its download and its upload, so the copies cannot simply be "
           "removed. Make those edits in a kernel, or copy only the elements that the host reads and writes.";
  }
  if (const std::int64_t repeated = attribution.repeated_upload_bytes;
      10 * repeated >= attribution[Cause::kTransfer].bytes()) {
    return fmt::format(
        "By a sample of their bytes, {} of the uploads send what the GPU was already given. Upload that data "
        "once, and after that only what the host changes. If a kernel overwrites it, keep a copy on the GPU.",
        format_share(static_cast<double>(repeated) /
                     static_cast<double>(repeated + attribution.new_upload_bytes)));
  }
  return "The speedup holds only if you can drop these copies. Upload only what the host has changed, and "
         "download only what it reads. A narrower type moves fewer bytes too, at a cost in precision.";
}

/// The driver reads ahead in ever larger pieces while the host works through managed memory. The host needs
/// only the pages on which it faults if no piece grows past one block of pages, or if the next fault comes
/// too soon for it to have read the last piece.
double share_that_host_touches(const LinkedTrace& trace) {
  constexpr std::int64_t kBlockBytes = 64 << 10;
  constexpr std::int64_t kLargePieceBytes = 1'000'000;
  // Beside an H100, a large piece took 125 us to be mapped and skipped, and 400 us to be mapped and filled.
  constexpr std::int64_t kSkippingNs = 160'000;
  double all = 0;
  double faulted = 0;
  bool reads_far_ahead = false;
  std::int64_t skipped_lead = 0;
  const TraceEvent* last = nullptr;
  for (const TraceEvent& event : trace.events()) {
    if (trace.activity(event) != Activity::kMigrationDown) continue;
    reads_far_ahead |= event.bytes > kBlockBytes;
    if (last != nullptr && last->bytes > kLargePieceBytes)
      skipped_lead += event.start_ns - last->end_ns < kSkippingNs ? 1 : -1;
    last = &event;
    all += static_cast<double>(event.bytes);
    faulted += trace.name(event) == "on fault" ? static_cast<double>(event.bytes) : 0;
  }
  return faulted > 0 && (!reads_far_ahead || skipped_lead > 0) ? faulted / all : 1;
}

/// The time that the transfers need not take, by what the tracer saw of the uploads. Where it saw nothing, or
/// downloads are nearly all that moves, the advice leaves it to the user to tell what is needed.
double needless_transfer_us(const TimeAttribution& attribution) {
  const CauseTime& transfers = attribution[Cause::kTransfer];
  const auto sampled = static_cast<double>(attribution.new_upload_bytes + attribution.repeated_upload_bytes);
  if (attribution.round_trips.edited > 0 || 10 * sampled < static_cast<double>(transfers.bytes()))
    return transfers.exposed_us;
  double needed_us = 0;
  for (const Traffic& traffic : transfers.traffic)
    needed_us +=
        traffic.busy_us * (traffic.up ? static_cast<double>(attribution.new_upload_bytes) / sampled : 1);
  const double needless_share = 1 - needed_us / transfers.busy_us;
  // The two directions may overlap, and then dropping one saves only what the other does not fill.
  return std::min(transfers.exposed_us * needless_share, attribution.total_us - needed_us);
}

/// On an embedded device that shares the host's memory, copies should be removed, not pinned or overlapped.
Verdict needless_copies(const CallFacts& facts, FindingId id, Cause cause) {
  const CauseTime& copies = facts.attribution[cause];
  if (copies.count == 0) return {};
  Finding finding = facts.finding(id, cause, copies.exposed_us);
  finding.claim = fmt::format(
      "Copies take {} of the time, although this embedded device shares its memory with the host.",
      facts.share(copies.exposed_us));
  finding.evidence = traffic_evidence("copies", copies);
  finding.advice =
      "Remove the copies: give the kernels mapped (cudaHostAlloc) or managed memory. Host and GPU then share "
      "one buffer, so synchronise before the host touches it.";
  return finding;
}

}  // namespace

Verdict judge_pageable_copies(const CallFacts& facts) {
  if (shares_memory(facts.peaks)) return needless_copies(facts, FindingId::kPageableCopies, Cause::kPageable);
  const Cause cause = or_round_trips(facts.attribution, Cause::kPageable);
  const CauseTime& copies = facts.attribution[cause];
  const auto pinned_us = sum_over(copies, [&](const Traffic& traffic) {
    return time_as_us(traffic, static_cast<double>(traffic.count), false, facts.peaks);
  });
  if (copies.count == 0 || !pinned_us || *pinned_us >= copies.exposed_us) return {};
  // A framework's pinned upload returns at once, but its script must still wait for a download.
  const bool stops_waiting =
      facts.trace.framework() != Framework::kNone && std::ranges::all_of(copies.traffic, &Traffic::up);
  const double hidden_us =
      stops_waiting ? facts.hidden_without(cause, facts.attribution.compute_us() + *pinned_us) : 0;
  Finding finding = facts.finding(FindingId::kPageableCopies, cause,
                                  facts.at_hosts_pace(copies.exposed_us - *pinned_us + hidden_us));
  finding.claim = fmt::format(
      "Copies to and from pageable memory take {} of the time. The host stages them, so they reach {} GB/s. "
      "Pinned memory reaches {} GB/s.",
      facts.share(copies.exposed_us), format_number(gigabytes_per_second(copies.bytes(), copies.exposed_us)),
      format_number(gigabytes_per_second(copies.bytes(), *pinned_us)));
  finding.evidence = traffic_evidence("pageable copies", copies);
  finding.evidence.push_back(
      {"the same copies, pinned", *pinned_us, Unit::kMicroseconds, EvidenceSource::kPeaks});
  finding.advice =
      "Allocate these host buffers once as pinned memory (cudaMallocHost), and reuse "
      "them. An asynchronous copy then returns before it is done, so wait for it before the host touches its "
      "buffer.";
  return finding;
}

Verdict judge_small_copies(const CallFacts& facts) {
  constexpr std::int64_t kFewest = 8;
  const CauseTime& copies = facts.attribution[Cause::kSmallCopy];
  const auto merged_us = sum_over(copies, [&](const Traffic& traffic) {
    // The few copies in the other direction are not what the advice is about.
    const double merged = 10 * traffic.count < copies.count ? static_cast<double>(traffic.count)
                          : comes_in_rows(traffic)
                              ? static_cast<double>(traffic.rows)
                              : std::max(1 / static_cast<double>(facts.repeats),
                                         static_cast<double>(traffic.bytes) / kAmpleCopyBytes);
    return time_as_us(traffic, merged, traffic.pageable, facts.peaks);
  });
  if (copies.count * facts.repeats < kFewest) return {};
  // NumPy takes 0.1 us to put a piece next to the others, and fills the new array at 3 GB/s.
  const double joining_us =
      facts.trace.framework() != Framework::kNone
          ? 0.1 * static_cast<double>(copies.count) + static_cast<double>(copies.bytes()) / 3e3
          : -facts.work_among(Cause::kSmallCopy);
  Finding finding =
      facts.finding(FindingId::kSmallCopies, Cause::kSmallCopy,
                    merged_us ? facts.at_hosts_pace(copies.exposed_us - *merged_us - joining_us) : 0);
  finding.claim = fmt::format(
      "Small copies take {} of the time. On average each moves {} and takes {}, which is nearly all fixed "
      "overhead.",
      facts.share(copies.exposed_us), format_bytes(copies.bytes() / copies.count),
      format_time(copies.exposed_us / static_cast<double>(copies.count)));
  finding.evidence = traffic_evidence("small copies", copies);
  if (merged_us)
    finding.evidence.push_back(
        {"the same bytes, merged", *merged_us, Unit::kMicroseconds, EvidenceSource::kPeaks});
  finding.advice =
      "Put the pieces next to each other in one host buffer, and move them in one copy (cudaMemcpy2D for "
      "rows).";
  if (!comes_in_rows(std::ranges::max(copies.traffic, {}, &Traffic::count)))
    finding.advice +=
        " Kernels run between these copies, so merge only those whose data does not depend on the kernels in "
        "between.";
  return finding;
}

Verdict judge_overlap(const CallFacts& facts) {
  constexpr double kChunks = 8;
  // A script's round trips are mostly its framework's staging, which no pipeline hides.
  const Cause cause = facts.trace.framework() == Framework::kNone
                          ? or_round_trips(facts.attribution, Cause::kTransfer)
                          : Cause::kTransfer;
  const CauseTime& transfers = facts.attribution[cause];
  const double compute_us = facts.attribution.compute_us();
  const double now_us = transfers.exposed_us + compute_us;
  const double in_turn_us = transfers.busy_us + compute_us;
  double slowest_us = std::max(compute_us, least_transfer_us(transfers, facts.peaks));
  // Overlap does not make a slow copy, such as a strided one, any faster.
  for (const Traffic& traffic : transfers.traffic) slowest_us = std::max(slowest_us, traffic.busy_us);
  const bool mostly_hidden = in_turn_us - now_us >= (in_turn_us - slowest_us) / 2;
  if (transfers.count == 0 || mostly_hidden || !facts.attribution.is_overlap_known ||
      shares_memory(facts.peaks))
    return {};
  // A pipeline has to fill and to drain.
  const double pipelined_us = slowest_us + (in_turn_us - slowest_us) / kChunks;
  Finding finding = facts.finding(FindingId::kNoOverlap, cause, now_us - pipelined_us);
  finding.claim = fmt::format(
      "Copies ({} of the time) and kernels ({}) run one after another, although the GPU can upload, compute "
      "and download at the same time.",
      facts.share(transfers.exposed_us), facts.share(compute_us));
  finding.evidence = traffic_evidence("transfers", transfers);
  finding.evidence.push_back({"kernels", compute_us, Unit::kMicroseconds});
  finding.evidence.push_back(
      {"the slowest stage alone", slowest_us, Unit::kMicroseconds, EvidenceSource::kPeaks});
  finding.advice =
      "If parts of the data can be computed independently, divide the work into eight or more chunks, and "
      "spread them over three streams with cudaMemcpyAsync.";
  return finding;
}

Verdict judge_transfers(const CallFacts& facts) {
  if (shares_memory(facts.peaks)) return needless_copies(facts, FindingId::kTransferBound, Cause::kTransfer);
  const CauseTime& transfers = facts.attribution[Cause::kTransfer];
  const double compute_us = facts.attribution.compute_us();
  if (transfers.count == 0 || compute_us == 0) return {};
  // Where overlap would hide a good part of the copies, that is the change to make first.
  const Verdict overlap = judge_overlap(facts);
  const double least_ratio = overlap && overlap->speedup() >= kLeastSpeedup ? 3 : 1.2;
  const double transfer_us = std::max(least_transfer_us(transfers, facts.peaks), transfers.busy_us / 2);
  if (transfer_us < least_ratio * compute_us) return {};
  Finding finding = facts.finding(FindingId::kTransferBound, Cause::kTransfer,
                                  facts.at_hosts_pace(needless_transfer_us(facts.attribution)));
  finding.claim = fmt::format(
      "The host interconnect is the bottleneck. Transfers take {} of the time and kernels take {}, so a "
      "faster kernel would help little.",
      facts.share(transfers.exposed_us), facts.share(compute_us));
  finding.evidence = traffic_evidence("transfers", transfers);
  finding.evidence.push_back({"transfer rate", gigabytes_per_second(transfers.bytes(), transfers.busy_us),
                              Unit::kGigabytesPerSecond});
  finding.evidence.push_back({"kernels", compute_us, Unit::kMicroseconds});
  finding.advice = advice_on_transfers(facts.attribution);
  return finding;
}

Verdict judge_transfer_peak(const CallFacts& facts) {
  if (!facts.peaks.contains(peak::kBothWays)) return {};
  const CauseTime& transfers = facts.attribution[Cause::kTransfer];
  Verdict verdict =
      judge_end_to_end_peak({least_transfer_us(transfers, facts.peaks), carrier_of(facts.peaks)},
                            facts.attribution.total_us, facts.peaks);
  if (!verdict) return {};
  verdict->evidence.push_back({"moved", static_cast<double>(transfers.bytes()), Unit::kBytes});
  verdict->place = transfers.where.place(facts.trace);
  return verdict;
}

Verdict judge_page_faults(const CallFacts& facts) {
  const double touched = share_that_host_touches(facts.trace);
  const CauseTime& paging = facts.attribution[Cause::kPaging];
  const auto copied_us = sum_over(paging, [&](const Traffic& traffic) {
    // Between its faults the host works through the pages that came down, and it still will without them.
    // That takes about as long as staging them for an upload.
    Traffic as_upload = traffic;
    as_upload.up = true;
    as_upload.bytes = std::llround(touched * static_cast<double>(traffic.bytes));
    return time_as_us(as_upload, static_cast<double>(std::max<std::int64_t>(traffic.rows, 1)), !traffic.up,
                      facts.peaks);
  });
  if (paging.count == 0 || !copied_us || shares_memory(facts.peaks)) return {};
  Finding finding =
      facts.finding(FindingId::kPageFaults, Cause::kPaging,
                    paging.exposed_us - *copied_us + (touched < 1 ? facts.work_among(Cause::kPaging) : 0));
  finding.claim = fmt::format(
      "Managed memory moves by page faults, which stall the kernels and the host for {} of the time. That "
      "share includes the host's own work between its faults.",
      facts.share(paging.exposed_us));
  finding.evidence = {{"faults and migrations", static_cast<double>(paging.count)},
                      {"migrated", static_cast<double>(paging.bytes()), Unit::kBytes},
                      {"stalled", paging.exposed_us, Unit::kMicroseconds},
                      {"the same bytes, copied", *copied_us, Unit::kMicroseconds, EvidenceSource::kPeaks}};
  finding.advice =
      "Copy this data explicitly between pinned and device memory. cudaMemPrefetchAsync before each use "
      "gives part of the same speedup.";
  if (paging.bytes() == 0) {
    finding.advice =
        "No data moves, so these faults only give new pages their memory. Allocate the buffers with "
        "cudaMalloc, or call cudaMemPrefetchAsync before their first use.";
  } else if (touched < 1) {
    finding.advice =
        "The host seems to touch only a small part of the data that moves. Make its changes in a kernel, or "
        "keep the data in device memory and copy just those elements.";
  }
  return finding;
}

}  // namespace gtune
