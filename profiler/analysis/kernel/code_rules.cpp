// Rules that rest on the kind of a kernel's instructions. With counters they know how often those ran.
// Without, they judge only what the machine code and the launch settle.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "common/units.hpp"
#include "db/records/metrics.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"

namespace gtune {
namespace {

Evidence of_code(std::string name, double value, Unit unit = Unit::kCount) {
  return {std::move(name), value, unit, EvidenceSource::kCompiler};
}

/// The threads of the launch, if the code shows all that each of them does.
std::optional<double> threads_without_loops(const KernelFacts& facts) {
  if (!facts.launch || facts.code.empty() || has_loops(facts.code)) return std::nullopt;
  return static_cast<double>(facts.launch->blocks() * facts.launch->threads());
}

/// The instructions that all schedulers together issue in a microsecond, counted for each thread.
std::optional<double> issue_rate(const KernelCase& kernel) {
  const std::optional<double> mhz = measured_peak(kernel.peaks, peak::kTopClock);
  return mhz ? std::optional{*mhz * kernel.gpu.processors * kSchedulers * kWarpThreads} : std::nullopt;
}

/// The share of the time that the code's bytes and `instructions` for each thread would need.
std::optional<double> least_share_by_code(const KernelCase& kernel, double threads, double instructions) {
  const std::optional<double> rate = issue_rate(kernel);
  const auto memory_us =
      time_at_peak_us(threads * accessed_bytes(kernel.facts.code), peak::kMemory, kernel.peaks);
  if (!rate || !memory_us) return std::nullopt;
  return std::max({*memory_us, threads * instructions / *rate / kFullShare, kShortestKernelUs}) /
         kernel.facts.time_us;
}

constexpr const char* kAtomicAdvice =
    "Combine the values first, by warp shuffles or in a copy in shared memory, and let each block make one "
    "atomic for "
    "each address. A float sum then rounds differently.";

/// An H100 takes about 0.03 ns for an atomic while their addresses spread over L2, and 0.3 to 1.8 ns while
/// they do not.
std::optional<Bottleneck> atomics_by_code(const KernelCase& kernel) {
  constexpr double kContendedNs = 0.2;
  const KernelCode& code = kernel.facts.code;
  const std::optional<double> threads = threads_without_loops(kernel.facts);
  const double atomics = threads.value_or(0) * executed(code, any_of_kind({Operation::kAtomic}));
  // Threads that cooperate mostly leave the atomic to one of them.
  if (atomics == 0 || executed(code, any_of_kind({Operation::kCooperation})) > 0) return std::nullopt;
  const double each_ns = kernel.facts.time_us * 1e3 / atomics;
  const std::optional<double> least = least_share_by_code(kernel, *threads, executed(code));
  if (each_ns < kContendedNs || !least || *least > 0.1) return std::nullopt;
  return Bottleneck{.claim = fmt::format(
                        "Each thread makes an atomic on global memory, and they take {} ns each, as atomics "
                        "on a few addresses do. The kernel's other work would need {} of its time.",
                        format_number(each_ns), format_share(*least)),
                    .evidence = {of_code("atomics", atomics)},
                    .advice = kAtomicAdvice,
                    .remaining = *least};
}

constexpr const char* kNarrowAdvice =
    "Let each thread load and store 16 bytes at a time, as a uint4, and handle all the elements in them. The "
    "addresses "
    "must be multiples of 16, so handle a ragged end apart.";
/// The elements of a wide access share their indexing, but each must be unpacked.
constexpr double kInstructionsLeftWhenWide = 0.5;

}  // namespace

std::optional<Bottleneck> find_atomic_contention(const KernelCase& kernel) {
  // Atomics on one address keep its slice busy for a third of the time, as each waits for the last.
  constexpr double kSaturatedPercent = 25;
  constexpr double kUneven = 4;
  // Combining the values takes some instructions and a barrier.
  constexpr double kCostOfCombining = 1.2;
  // A library's caller can only spread the atomics over more addresses. On an H100 each then takes this long.
  constexpr double kSpreadAtomicUs = 14e-6;
  if (!kernel.has_counts_for(FindingId::kAtomicContention))
    return kernel.facts.counters.empty() ? atomics_by_code(kernel) : std::nullopt;
  const double busiest = kernel[metric::kMostAtomicsBusy];
  if (busiest < kSaturatedPercent || busiest < kUneven * kernel[metric::kAtomicsBusy]) return std::nullopt;
  const double requests = kernel[metric::kAtomicRequests] + kernel[metric::kReductionRequests];
  // The atomics themselves make most of the traffic through L1 and L2.
  double left = kCostOfCombining *
                kernel.utilization.without(Resource::kL2).without(Resource::kL1).busiest().share / kFullShare;
  if (kernel.facts.is_in_library)
    left = std::max(left, requests * kWarpThreads * kSpreadAtomicUs / kernel.facts.time_us);
  return Bottleneck{
      .claim = fmt::format(
          "The kernel's atomics meet on a few addresses, where they run one after another. The part of L2 "
          "that holds those is busy with them for {} of the time, and the average part for {}.",
          format_share(busiest / 100), format_share(kernel[metric::kAtomicsBusy] / 100)),
      .evidence = {counted_value("atomics of whole warps", requests),
                   busy_share(kernel.utilization.busiest())},
      .advice = kAtomicAdvice,
      .remaining = std::max(left, kShortestKernelUs / kernel.facts.time_us),
      .utilization = kernel.utilization};
}

std::optional<Bottleneck> find_narrow_accesses(const KernelCase& kernel) {
  const KernelCode& code = kernel.facts.code;
  const double narrow = executed(code, is_narrow);
  // The others may be parameters that all threads share.
  if (narrow == 0 || narrow < 0.6 * executed(code, any_of_kind({Operation::kLoad, Operation::kStore})))
    return std::nullopt;
  const int bytes = std::ranges::find_if(code, is_narrow)->bytes;
  Bottleneck bottleneck{.claim = fmt::format("Each thread loads or stores {} at a time, so a warp has too "
                                             "few bytes in flight to keep the memory busy.",
                                             bytes == 1 ? "one byte" : "two bytes"),
                        .evidence = {of_code("size of an access", bytes, Unit::kBytes)},
                        .advice = kNarrowAdvice,
                        .utilization = kernel.utilization};
  if (!kernel.has_counts_for(FindingId::kNarrowAccesses)) {
    // Narrow accesses alone never cost more, so a slower kernel has another cause.
    constexpr double kLeastRemaining = 0.25;
    const std::optional<double> threads = threads_without_loops(kernel.facts);
    const auto least = threads
                           ? least_share_by_code(kernel, *threads, kInstructionsLeftWhenWide * executed(code))
                           : std::nullopt;
    if (!least || *least < kLeastRemaining) return std::nullopt;
    bottleneck.remaining = *least;
    return bottleneck;
  }
  // Scattered accesses cannot be widened. A warp's neighbouring ones fit in two sectors, or three if
  // misaligned.
  const double requests = kernel[metric::kLoadRequests] + kernel[metric::kStoreRequests];
  if (kernel[metric::kLoadSectors] + kernel[metric::kStoreSectors] > 3 * requests) return std::nullopt;
  bottleneck.utilization.scale(Resource::kIssue, kInstructionsLeftWhenWide);
  bottleneck.utilization.scale(Resource::kInteger, kInstructionsLeftWhenWide);
  bottleneck.utilization.scale(Resource::kL1, kInstructionsLeftWhenWide);
  bottleneck.evidence.push_back(busy_share(kernel.utilization.busiest()));
  // Waits for anything else remain.
  const double other_waits = kernel.waiting({metric::kSharedWait, metric::kBarrierWait});
  bottleneck.remaining = std::max(
      {bottleneck.utilization.busiest().share, other_waits, kShortestKernelUs / kernel.facts.time_us});
  return bottleneck;
}

double instructions_left_in_float(const KernelCode& code) {
  // A line with this many is a function such as exp, whose float version needs about a third of the
  // instructions. Code that widens floats also loses its conversions.
  constexpr int kDoublesOfFunction = 10;
  const double left_of_function = executed(code, any_of_kind({Operation::kFloatToDouble})) > 0 ? 0.27 : 0.35;
  std::map<std::pair<SourceLine, int>, int> doubles;
  std::set<int> depths_with_functions;
  for (const InstructionGroup& group : code) {
    // A group with samples but no count lies in one of the compiler's helpers.
    const bool is_helper = group.operation == Operation::kDouble && group.count == 0;
    if (group.operation == Operation::kDouble)
      doubles[{group.source, group.loop_depth}] += is_helper ? kDoublesOfFunction : group.count;
    // A loop that neither widens floats nor takes roots or quotients may be plain arithmetic that was
    // unrolled, which takes as many instructions in float.
    if (is_helper || group.operation == Operation::kFloatToDouble || group.operation == Operation::kSpecial)
      depths_with_functions.insert(group.loop_depth);
  }
  if (depths_with_functions.empty()) return 1;
  return 1 - (1 - left_of_function) * issued_share(code, [&](const InstructionGroup& group) {
               return depths_with_functions.contains(group.loop_depth) &&
                      doubles[{group.source, group.loop_depth}] >= kDoublesOfFunction;
             });
}

std::optional<double> remaining_in_float_by_code(const KernelCase& kernel, int rate) {
  // A warp's conversion or special function takes its unit this many cycles.
  constexpr double kSpecialCycles = 8;
  const KernelCode& code = kernel.facts.code;
  const auto count = [&](Operation operation) { return executed(code, any_of_kind({operation})); };
  const std::optional<double> instructions = issue_rate(kernel);
  const std::optional<double> memory_us = time_at_peak_us(accessed_bytes(code), peak::kMemory, kernel.peaks);
  const double widenings = count(Operation::kFloatToDouble);
  if (widenings == 0 || !instructions || !memory_us) return std::nullopt;
  // Each widened value is mostly narrowed again.
  const double special = count(Operation::kSpecial);
  const double memory = *memory_us * *instructions;
  const double now = std::max(
      {executed(code), rate * count(Operation::kDouble), kSpecialCycles * (special + widenings), memory});
  return std::max({executed(code) * instructions_left_in_float(code), kSpecialCycles * (special - widenings),
                   memory}) /
         now;
}

}  // namespace gtune
