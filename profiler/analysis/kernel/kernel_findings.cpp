// Runs the specific rules, and then says what bounds the time that they leave unexplained.
#include "profiler/analysis/kernel_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "common/units.hpp"
#include "db/records/metrics.hpp"
#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"

namespace gtune {
namespace {

/// Tuned kernels accept a little waste in exchange for other benefits, which utilization does not show.
constexpr double kLeastBottleneckSpeedup = 1.15;

struct BottleneckRule {
  FindingId id;
  std::optional<Bottleneck> (*find)(const KernelCase&);
};

constexpr std::array kBottleneckRules{BottleneckRule{FindingId::kSmallGrid, find_small_grid},
                                      BottleneckRule{FindingId::kTailWave, find_tail_wave},
                                      BottleneckRule{FindingId::kLowOccupancy, find_low_occupancy},
                                      BottleneckRule{FindingId::kRegisterSpill, find_register_spill},
                                      BottleneckRule{FindingId::kUncoalesced, find_uncoalesced},
                                      BottleneckRule{FindingId::kBankConflicts, find_bank_conflicts},
                                      BottleneckRule{FindingId::kDivergence, find_divergence},
                                      BottleneckRule{FindingId::kFp64Bound, find_fp64_bound},
                                      BottleneckRule{FindingId::kConstantCache, find_constant_cache},
                                      BottleneckRule{FindingId::kAtomicContention, find_atomic_contention},
                                      BottleneckRule{FindingId::kNarrowAccesses, find_narrow_accesses}};
constexpr std::array kLibraryRules{BottleneckRule{FindingId::kNoTensorCores, find_no_tensor_cores},
                                   BottleneckRule{FindingId::kFp64Bound, find_doubles_in_library},
                                   BottleneckRule{FindingId::kAtomicContention, find_atomic_contention}};

/// The instructions without which a kernel cannot have a cause. Unset if any may have it.
GroupFilter instructions_behind(FindingId id) {
  using enum Operation;
  switch (id) {
    case FindingId::kRegisterSpill:
      return any_of_kind({kLocal});
    case FindingId::kUncoalesced:
      return any_of_kind({kLoad, kStore});
    case FindingId::kBankConflicts:
      return any_of_kind({kShared, kSharedAtomic});
    case FindingId::kFp64Bound:
      return any_of_kind({kDouble, kFloatToDouble});
    case FindingId::kAtomicContention:
      return any_of_kind({kAtomic});
    case FindingId::kNarrowAccesses:
      return is_narrow;
    default:
      return {};
  }
}

/// The kernel after its worst bottleneck is fixed, in shares of its present time.
struct Remainder {
  double time = 1;
  Utilization utilization;
};

SourceLine line_of(FindingId id, const KernelCode& code, const Bottleneck& bottleneck) {
  // A warp diverges where the kernel picks a function, and not inside the function.
  if (id == FindingId::kDivergence) {
    KernelCode outer = code;
    for (InstructionGroup& group : outer) group.source = group.in_kernel;
    return hottest_line(outer);
  }
  // Every access queues behind one with conflicts, but only that one's result is slow to come.
  return hottest_line(
      code, bottleneck.instructions ? any_of_kind({*bottleneck.instructions}) : instructions_behind(id),
      id == FindingId::kBankConflicts ? "short_scoreboard" : nullptr);
}

Finding finding_from(FindingId id, const KernelCase& kernel, const Bottleneck& bottleneck) {
  constexpr double kLeastShareOfLine = 0.1;
  const KernelCode& code = kernel.facts.code;
  return {.id = id,
          .claim = bottleneck.claim,
          .evidence = bottleneck.evidence,
          .advice = bottleneck.advice,
          .before_us = kernel.facts.time_us,
          .after_us = kernel.facts.time_us * bottleneck.remaining,
          .place = {.kernel = kernel.facts.name,
                    .source = line_of(id, code, bottleneck),
                    .is_in_library = kernel.facts.is_in_library},
          .lines = hot_lines_of(code, kLeastShareOfLine)};
}

/// The utilization of these resources depends on how a kernel is written, so saturating one does not put the
/// kernel at the GPU's peak.
bool is_overhead(Resource resource) {
  return resource == Resource::kL1 || resource == Resource::kConstant || resource == Resource::kIssue;
}

Finding at_peak_of(const KernelCase& kernel, std::string_view resource, double share, Evidence evidence) {
  return finding_from(FindingId::kAtLimit, kernel,
                      {.claim = fmt::format("The kernel reaches {} of the peak of the GPU's {}.",
                                            format_share(share), resource),
                       .evidence = {std::move(evidence)},
                       .advice = "Leave the kernel as it is. Only less work would be faster: use a narrower "
                                 "type, or fuse it with a neighbouring kernel."});
}

std::optional<Finding> at_counted_peak(const KernelCase& kernel) {
  Utilization utilization = kernel.utilization;
  for (const Resource resource : every<Resource>()) {
    if (is_overhead(resource)) utilization.remove(resource);
  }
  const ResourceUse busiest = utilization.busiest();
  if (busiest.share < kFullShare) return std::nullopt;
  return at_peak_of(kernel, name(busiest.resource), busiest.share, busy_share(busiest));
}

/// Omits advice that the kernel already follows, judging by the work per thread.
const char* advice_for(const KernelFacts& kernel, Resource resource) {
  // Threads beyond the data's edge lower the mean, so these are a little short of 4 elements and 16 bytes.
  const double elements = kernel.elements_per_thread.value_or(0);
  const bool has_several = elements >= 3;
  const bool is_wide =
      kernel.precision && elements * static_cast<double>(element_bytes(*kernel.precision)) >= 12;
  switch (resource) {
    case Resource::kMemory:
    case Resource::kL2:
      return is_wide ? "Move fewer bytes: read nothing twice, use a narrower type, or fuse the kernel with a "
                       "neighbouring one."
                     : "Load and store 16 bytes per thread at a time, and move each byte only once.";
    case Resource::kL1:
    case Resource::kConstant:
      return has_several
                 ? "Make fewer and wider accesses for each element, and keep what is reused in registers."
                 : "Compute several outputs in each thread, so that it reuses from registers what it has "
                   "loaded.";
    case Resource::kIssue:
    case Resource::kInteger:
      return has_several
                 ? "Each thread already handles several elements, so reduce the instructions per element."
                 : "Compute several outputs in each thread, so that they share the indexing and the "
                   "loop's overhead.";
    case Resource::kSpecial:
      return "Take divisions, roots and conversions out of the inner loop.";
    case Resource::kTensor:
      return "Use larger tiles or batch several products, so that the tensor cores never wait for data.";
    case Resource::kFloat:
    case Resource::kDouble:
      break;
  }
  return "Unroll the inner loop over independent sums, so that arithmetic never waits.";
}

Finding bound_by(const KernelCase& kernel, Resource resource, Bottleneck bottleneck) {
  const bool moves_data = resource == Resource::kMemory || resource == Resource::kL2 ||
                          resource == Resource::kL1 || resource == Resource::kConstant;
  bottleneck.advice = advice_for(kernel.facts, resource);
  if (kernel.facts.roofline) bottleneck.evidence.push_back(bound_evidence(*kernel.facts.roofline));
  return finding_from(moves_data ? FindingId::kMemoryBound : FindingId::kComputeBound, kernel, bottleneck);
}

Finding bound_by_roofline(const KernelCase& kernel, const Remainder& rest) {
  const std::string& resource = kernel.facts.roofline->resource;
  return bound_by(kernel, resource == "arithmetic" ? Resource::kFloat : Resource::kMemory,
                  {.claim = fmt::format("The kernel reaches {} of the peak of the GPU's {}.",
                                        format_share(kernel.roofline_share()), resource),
                   .remaining = 1 - (rest.time - kernel.roofline_share())});
}

/// The busiest resource can be filled. If a roofline bound shows that there is surplus work, that can also be
/// halved, until another resource is the busiest.
Finding bound_by_counters(const KernelCase& kernel, const Remainder& rest) {
  const ResourceUse busiest = rest.utilization.busiest();
  constexpr double kBestShare = 0.95;
  const double next_share = rest.utilization.without(busiest.resource).busiest().share;
  const double reachable =
      kernel.facts.roofline ? std::min(busiest.share, rest.time * std::max(0.5, next_share / busiest.share))
                            : std::min(rest.time, busiest.share / kBestShare);
  const ResourceUse now = kernel.utilization.busiest();
  return bound_by(kernel, busiest.resource,
                  {.claim = fmt::format("The kernel's busiest resource, {}, runs at {} of its peak.",
                                        name(now.resource), format_share(now.share)),
                   .evidence = {busy_share(now)},
                   .remaining = 1 - (rest.time - std::max(reachable, kernel.roofline_share()))});
}

double stored_bytes(const KernelCase& kernel) {
  return (kernel[metric::kStoreSectors] + kernel[metric::kLocalStoreSectors]) * kSectorBytes;
}

/// What a kernel sends to L2 beyond its stores is atomics. Those to one address queue up in a unit that is
/// idle on average.
bool mostly_atomics(const KernelCase& kernel) {
  if (!kernel.has_counts_for(FindingId::kRegisterSpill)) return false;
  const double stored = stored_bytes(kernel);
  return kernel[metric::kL2WrittenBytes] - stored > stored + kernel[metric::kL2ReadBytes];
}

/// With four independent operations under way in each thread, a quarter of the waiting is left.
Finding bound_by_latency(const KernelCase& kernel, const Remainder& rest) {
  struct Wait {
    const char* metric;
    const char* object;
    const char* advice;
  };
  constexpr std::array kWaits{Wait{metric::kMemoryWait, "global memory",
                                   "Keep more loads in flight in each thread: load 16 bytes at a time, or "
                                   "load several values before using the first."},
                              Wait{metric::kSharedWait, "shared memory or special functions",
                                   "Give each thread several independent values to work on."},
                              Wait{metric::kResultWait, "their own last result",
                                   "Give each thread several independent values to work on."},
                              Wait{metric::kBarrierWait, "each other at barriers",
                                   "Do more work between barriers, or exchange values by warp shuffles."}};
  const auto share_of = [&](const Wait& wait) { return kernel.waiting({wait.metric}); };
  const Wait longest = std::ranges::max(kWaits, {}, share_of);
  double waits = 0;
  for (const Wait& wait : kWaits) waits += share_of(wait);

  KernelCase fixed = kernel;
  fixed.utilization = rest.utilization;
  const double reachable = std::max(
      {rest.time * (1 - 0.75 * std::min(1.0, waits)), fixed.remaining_when_full(), kernel.roofline_share()});
  const ResourceUse busiest = kernel.utilization.busiest();
  Bottleneck bottleneck{
      .claim = fmt::format("No resource is busy for more than {} of the time. ", format_share(busiest.share)),
      .evidence = {busy_share(busiest)},
      .advice = kernel.runs_on_tensor_cores() ? advice_for(kernel.facts, Resource::kTensor) : longest.advice,
      .remaining = 1 - (rest.time - reachable)};
  if (mostly_atomics(kernel)) {
    bottleneck.claim +=
        "The kernel's traffic is mostly atomics, and atomics on the same address are serialized.";
    bottleneck.evidence.push_back(counted_value("sent to L2", kernel[metric::kL2WrittenBytes], Unit::kBytes));
    bottleneck.evidence.push_back(counted_value("non-atomic stores", stored_bytes(kernel), Unit::kBytes));
    bottleneck.advice = "Combine the atomics in a warp or in shared memory first.";
  } else {
    bottleneck.claim += fmt::format("The warps spend {} of their time waiting for {}.",
                                    format_share(share_of(longest)), longest.object);
    bottleneck.evidence.push_back(counted_share("time in that stall", share_of(longest)));
  }
  bottleneck.evidence.push_back(counted_value("resident warps", kernel[metric::kResidentWarps]));
  return finding_from(FindingId::kLatencyBound, kernel, bottleneck);
}

/// The finding must be true both before and after the worst bottleneck is fixed. Otherwise it would only
/// describe a symptom.
std::optional<Finding> general_finding(const KernelCase& kernel, const Remainder& rest) {
  const ResourceUse now = kernel.utilization.busiest();
  const ResourceUse then = rest.utilization.busiest();
  if (kernel.roofline_share() >= std::max(kBoundShare, now.share)) return bound_by_roofline(kernel, rest);
  if (now.share >= kBoundShare) {
    return then.resource == now.resource && then.share > 0 ? std::optional{bound_by_counters(kernel, rest)}
                                                           : std::nullopt;
  }
  if (then.share >= kBoundShare * rest.time || !kernel.has_counts_for(FindingId::kLatencyBound))
    return std::nullopt;
  return bound_by_latency(kernel, rest);
}

/// Floats are half the bytes of doubles, and their arithmetic is faster by the GPU's own rate.
double float_roofline_share(const KernelCase& kernel) {
  if (!kernel.facts.roofline || kernel.facts.precision != ElementType::kF64) return kernel.roofline_share();
  return kernel.roofline_share() /
         (kernel.facts.roofline->resource == "arithmetic" ? float_to_double_rate(kernel.gpu).value_or(2) : 2);
}

bool decidable_without_counters(FindingId id, const KernelFacts& kernel) {
  const GroupFilter needed = instructions_behind(id);
  if (needed && !kernel.code.empty() && executed(kernel.code, needed) == 0) return true;
  switch (id) {
    case FindingId::kAtomicContention:
    case FindingId::kNarrowAccesses:  // Without the machine code, nothing suggests that there are such
                                      // instructions.
      return kernel.code.empty();
    case FindingId::kSmallGrid:
    case FindingId::kTailWave:
      return kernel.launch.has_value();
    case FindingId::kRegisterSpill:
      return kernel.launch && kernel.spill_bytes;
    case FindingId::kFp64Bound:
      return kernel.precision && (kernel.precision != ElementType::kF64 || kernel.roofline);
    case FindingId::kConstantCache:
      return kernel.constant_bytes.has_value();
    case FindingId::kAtLimit:
      return kernel.roofline.has_value();
    case FindingId::kMemoryBound:
    case FindingId::kComputeBound:
    case FindingId::kLatencyBound:
      return kernel.roofline && kernel.roofline->time_us >= kBoundShare * kernel.time_us;
    default:
      return false;
  }
}

}  // namespace

std::vector<Finding> kernel_findings(const KernelFacts& kernel, const DeviceInfo& gpu, const Peaks& peaks) {
  if (kernel.time_us <= 0) return {};
  const KernelCase known{kernel, gpu, peaks};
  if (kernel.roofline && !is_bound_by(*kernel.roofline, kernel.time_us)) return {};
  if (known.roofline_share() >= kFullShare) {
    return {at_peak_of(known, kernel.roofline->resource, known.roofline_share(),
                       bound_evidence(*kernel.roofline))};
  }

  // No larger speedup is estimated, because something that the counters do not show would then be the bound.
  constexpr double kLeastRemaining = 1.0 / 32;
  constexpr double kLeastRemainingOfAtomics = 1.0 / 1000;
  std::vector<Finding> findings;
  Remainder rest{.utilization = known.utilization};
  for (const BottleneckRule& rule :
       kernel.is_in_library ? std::span<const BottleneckRule>{kLibraryRules} : kBottleneckRules) {
    std::optional<Bottleneck> bottleneck = rule.find(known);
    if (!bottleneck) continue;

    const double roofline =
        rule.id == FindingId::kFp64Bound ? float_roofline_share(known) : known.roofline_share();
    bottleneck->remaining = std::max(
        {bottleneck->remaining,
         rule.id == FindingId::kAtomicContention ? kLeastRemainingOfAtomics : kLeastRemaining, roofline});
    if (bottleneck->remaining * kLeastBottleneckSpeedup > 1) continue;
    findings.push_back(finding_from(rule.id, known, *bottleneck));
    if (bottleneck->remaining < rest.time) rest = {bottleneck->remaining, bottleneck->utilization};
  }
  // A resource that is saturated with wasted work is not at its peak. A roofline bound shows the necessary
  // work better than counters do.
  if (findings.empty() && !kernel.roofline && has_counters_for(FindingId::kAtLimit, kernel.counters)) {
    if (std::optional<Finding> limit = at_counted_peak(known)) return {std::move(*limit)};
  }
  if (std::optional<Finding> general = kernel.is_in_library ? std::nullopt : general_finding(known, rest);
      general && general->speedup() >= kLeastSpeedup) {
    findings.push_back(std::move(*general));
  }
  std::ranges::stable_sort(findings, {}, &Finding::after_us);
  return findings;
}

std::vector<FindingId> undecidable(const KernelFacts& kernel) {
  std::vector<FindingId> ids;
  if (kernel.is_in_library || (kernel.roofline && kernel.roofline->time_us >= kFullShare * kernel.time_us))
    return ids;
  for (const FindingId id : every<FindingId>()) {
    if (id < FindingId::kMemoryBound) continue;
    const bool of_shape =
        id == FindingId::kSmallGrid || id == FindingId::kTailWave || id == FindingId::kLowOccupancy;
    const bool counted = has_counters_for(id, kernel.counters) && (kernel.launch || !of_shape);
    if (!counted && !decidable_without_counters(id, kernel)) ids.push_back(id);
  }
  return ids;
}

}  // namespace gtune
