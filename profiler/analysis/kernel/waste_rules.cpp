// Rules for work that the result does not need. Each subtracts that work from the utilization, and estimates
// the time saved.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/units.hpp"
#include "db/records/metrics.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"

namespace gtune {
namespace {

/// Waste counts from this multiple of the work that is needed.
constexpr double kWasteful = 1.5;

double part_of(double part, double whole) { return whole > 0 ? part / whole : 1; }

/// A bound kernel speeds up as its busiest resource is relieved. Any other saves that resource's time, or
/// else the warps' waits that go with the waste, until it is bound.
double remaining_with(const KernelCase& kernel, const Utilization& lighter, double waits_saved) {
  const double before = kernel.utilization.busiest().share;
  const double after = lighter.busiest().share;
  const double pace = std::max(before, kBoundShare);
  return std::max(after / pace, 1 - std::max((before - after) / pace, waits_saved));
}

/// Cuts the traffic between the multiprocessors and L2 to these bytes, and the memory's to what can then
/// reach it.
void cut_traffic(const KernelCase& kernel, double read, double written, Utilization& utilization) {
  const double l2_read = kernel[metric::kL2ReadBytes];
  const double l2_written = kernel[metric::kL2WrittenBytes];
  utilization.scale(Resource::kL2, part_of(read + written, l2_read + l2_written));
  const double memory_read = kernel.counter(metric::kMemoryReadBytes).value_or(l2_read);
  const double memory_written =
      std::min(l2_written, kernel.counter(metric::kMemoryWrittenBytes).value_or(l2_written));
  utilization.scale(
      Resource::kMemory,
      part_of(std::min(memory_read, read) + std::min(memory_written, written), memory_read + memory_written));
}

/// A kernel's loads from global memory, or its stores.
struct Accesses {
  double requests = 0;
  double sectors = 0;
  double bytes = 0;  ///< That the threads use. A value that a whole warp reads counts once.

  [[nodiscard]] double needed() const { return std::max(requests, bytes / kSectorBytes); }
  /// A broadcast or a misaligned access leaves one sector partly used, which is no fault.
  [[nodiscard]] bool scattered() const {
    return requests > 0 && sectors >= kWasteful * (requests + bytes / kSectorBytes);
  }
  [[nodiscard]] double excess() const { return scattered() ? sectors - needed() : 0; }
  /// Of the bytes that travel to or from L2. L1 may already spare it the excess.
  [[nodiscard]] double traffic_left(double l2_bytes) const {
    return std::max(l2_bytes - excess() * kSectorBytes, std::min(l2_bytes, needed() * kSectorBytes));
  }
};

constexpr const char* kSpillAdvice =
    "Keep fewer values alive in a thread or allow it more registers, and index its arrays only by constants.";

/// Without the machine code, how often spills run is unknown, and they are taken to cost half of their share
/// of a thread's values.
std::optional<Bottleneck> spill_by_compiler(const KernelFacts& facts) {
  // Less is a call's frame or the rare path of a sine.
  constexpr int kLeastBytes = 64;
  if (!facts.launch) return std::nullopt;
  const double bytes = facts.spill_bytes.value_or(facts.launch->local_bytes);
  if (bytes < kLeastBytes) return std::nullopt;
  // An access costs about 4 cycles while it stays in L1, and 12 in L2.
  constexpr double kCyclesOfAccess = 8;
  const double accesses = executed(facts.code, any_of_kind({Operation::kLocal}));
  const double others = executed(facts.code) - accesses;
  return Bottleneck{
      .claim = fmt::format("Each thread keeps {} bytes in local memory, in addition to its {} registers.",
                           bytes, facts.launch->registers),
      .evidence = {{"local memory", bytes, Unit::kBytes, EvidenceSource::kCompiler}},
      .advice = kSpillAdvice,
      .remaining = others > 0 ? others / (others + kCyclesOfAccess * accesses)
                              : 1 - 0.5 * bytes / (bytes + 4.0 * facts.launch->registers)};
}

constexpr const char* kDoubleAdvice =
    "Compute in float where that is exact enough: float variables, literals such as 0.5f, and sqrtf for "
    "sqrt.";

std::optional<Bottleneck> doubles_without_counters(const KernelCase& kernel, int rate) {
  const KernelFacts& facts = kernel.facts;
  if (const std::optional<double> remaining = remaining_in_float_by_code(kernel, rate)) {
    const double share = executed(facts.code, any_of_kind({Operation::kDouble, Operation::kFloatToDouble})) /
                         executed(facts.code);
    return Bottleneck{
        .claim =
            "The kernel widens floats and computes with them in double precision, as a literal such as 0.5 "
            "or a function such as exp makes it do.",
        .evidence = {{"instructions on doubles", share, Unit::kFraction, EvidenceSource::kCompiler}},
        .advice = kDoubleAdvice,
        .remaining = *remaining};
  }
  if (facts.precision != ElementType::kF64 || !facts.roofline || facts.roofline->resource != "arithmetic" ||
      kernel.roofline_share() < kBoundShare) {
    return std::nullopt;
  }
  return Bottleneck{.claim = fmt::format("Double-precision arithmetic takes {} of the time, and this GPU "
                                         "computes {} times as fast in single precision.",
                                         format_share(kernel.roofline_share()), rate),
                    .evidence = {{"time for its arithmetic", facts.roofline->time_us, Unit::kMicroseconds,
                                  EvidenceSource::kPeaks}},
                    .advice = kDoubleAdvice,
                    .remaining = 1 - kernel.roofline_share() * (1 - 1.0 / rate)};
}

constexpr const char* kConstantSizeAdvice =
    "Stage the data in shared memory, or work through it 2 KB at a time.";

std::optional<Bottleneck> constants_by_size(const KernelFacts& facts) {
  constexpr std::int64_t kFirstLevelBytes = 2048;
  // On an H100 a filter's tap costs a quarter more once the filter has outgrown the cache.
  constexpr double kRemainingWithoutMisses = 0.8;
  if (!facts.constant_bytes || *facts.constant_bytes <= kFirstLevelBytes) return std::nullopt;
  return Bottleneck{
      .claim = fmt::format(
          "The kernel reads {} of constants, and the first-level constant cache holds about 2 KB.",
          format_bytes(*facts.constant_bytes)),
      .evidence = {{"constant data", static_cast<double>(*facts.constant_bytes), Unit::kBytes,
                    EvidenceSource::kTrial}},
      .advice = kConstantSizeAdvice,
      .remaining = kRemainingWithoutMisses};
}

/// Constants at fixed addresses are operands of instructions, and have a wait of their own.
std::optional<Bottleneck> constant_operand_misses(const KernelCase& kernel) {
  // Every launch begins with misses on its parameters, which is all that a short one may show.
  constexpr double kFirstMissesUs = 3;
  const double waits = kernel.waiting({metric::kConstantWait});
  const double lasting = waits - kFirstMissesUs / (kernel[metric::kNanoseconds] / 1e3);
  if (lasting < 0.15) return std::nullopt;
  return Bottleneck{
      .claim = fmt::format(
          "The warps wait {} of the time for constants that are not in the first-level cache, which "
          "holds about 2 KB.",
          format_share(waits)),
      .evidence = {counted_share("time that warps wait for constants", waits),
                   busy_share(kernel.utilization.busiest())},
      .advice = kConstantSizeAdvice,
      .remaining = std::max(1 - lasting, kernel.remaining_when_full()),
      .utilization = kernel.utilization};
}

}  // namespace

std::optional<Bottleneck> find_register_spill(const KernelCase& kernel) {
  if (!kernel.has_counts_for(FindingId::kRegisterSpill)) return spill_by_compiler(kernel.facts);
  const double loaded = kernel[metric::kLocalLoadSectors] * kSectorBytes;
  const double stored = kernel[metric::kLocalStoreSectors] * kSectorBytes;
  const double global_loaded = kernel[metric::kLoadSectors] * kSectorBytes;
  const double global = global_loaded + kernel[metric::kStoreSectors] * kSectorBytes;
  const double local_part = part_of(loaded + stored, loaded + stored + global);
  // A whole warp's word takes one instruction and one wavefront.
  const double accesses = (loaded + stored) / (4 * kWarpThreads);
  if (accesses <= 0 || (local_part < 0.2 && accesses < 0.05 * kernel[metric::kInstructions]))
    return std::nullopt;

  Utilization utilization = kernel.utilization;
  const double l2_read = kernel[metric::kL2ReadBytes];
  cut_traffic(kernel, std::max(l2_read - loaded, std::min(l2_read, global_loaded)),
              std::max(0.0, kernel[metric::kL2WrittenBytes] - stored), utilization);
  utilization.scale(Resource::kL1, 1 - part_of(accesses, kernel[metric::kWavefronts]));
  utilization.scale(Resource::kIssue, 1 - part_of(accesses, kernel[metric::kInstructions]));
  return Bottleneck{
      .claim = fmt::format("The kernel moves {} through local memory, and {} through global memory. Either "
                           "registers spill, or an array is indexed at run time.",
                           format_bytes(static_cast<std::int64_t>(loaded + stored)),
                           format_bytes(static_cast<std::int64_t>(global))),
      .evidence = {counted_value("local loads", loaded, Unit::kBytes),
                   counted_value("local stores", stored, Unit::kBytes),
                   busy_share(kernel.utilization.busiest())},
      .advice = kSpillAdvice,
      .remaining = remaining_with(kernel, utilization, kernel.waiting({metric::kMemoryWait}) * local_part),
      .utilization = utilization};
}

std::optional<Bottleneck> find_uncoalesced(const KernelCase& kernel) {
  if (!kernel.has_counts_for(FindingId::kUncoalesced)) return std::nullopt;
  // Asynchronous copies are loads too. Chips that have none lack the metric.
  const Accesses reads{kernel[metric::kLoadRequests], kernel[metric::kLoadSectors],
                       kernel[metric::kLoadedBytes] + kernel.counter(metric::kCopiedBytes).value_or(0)};
  const Accesses writes{kernel[metric::kStoreRequests], kernel[metric::kStoreSectors],
                        kernel[metric::kStoredBytes]};
  const double excess_part =
      (reads.excess() + writes.excess()) / std::max(1.0, reads.sectors + writes.sectors);
  if (excess_part < 0.25) return std::nullopt;

  Utilization utilization = kernel.utilization;
  cut_traffic(kernel, reads.traffic_left(kernel[metric::kL2ReadBytes]),
              writes.traffic_left(kernel[metric::kL2WrittenBytes]), utilization);
  const double global_part = 1 - part_of(kernel[metric::kSharedWavefronts], kernel[metric::kWavefronts]);
  utilization.scale(Resource::kL1, 1 - global_part * excess_part);
  // L2 spends most of its time on a partly used sector's bookkeeping, so it is relieved by more than its
  // bytes.
  // Whole sectors also stay in L1 for longer, so the reads from L2 end up between their present bytes and
  // memory's.
  const double l2_read = reads.traffic_left(kernel[metric::kL2ReadBytes]);
  const double memory_read = kernel.counter(metric::kMemoryReadBytes).value_or(l2_read);
  if (const auto l2_us = time_at_peak_us(std::clamp(std::sqrt(l2_read * memory_read), l2_read / 2, l2_read) +
                                             writes.traffic_left(kernel[metric::kL2WrittenBytes]),
                                         peak::kL2, kernel.peaks))
    utilization.set(Resource::kL2,
                    std::min(utilization.at(Resource::kL2), *l2_us / kernel.facts.time_us / kBoundShare));
  // Scattered accesses also queue where no counter looks, so a kernel that does little else is then as fast
  // as its resources allow.
  const bool only_moves_data = excess_part >= 0.5 && !kernel.utilization.at_least(Resource::kIssue, 0.1);
  const bool reading = reads.excess() >= writes.excess();
  const Accesses& worst = reading ? reads : writes;
  const char* access = reading ? "load" : "store";
  return Bottleneck{
      .claim = fmt::format(
          "A warp's {} touches {} sectors of 32 bytes, but the data that its threads use would fit in {}.",
          access, format_number(worst.sectors / worst.requests),
          format_number(worst.needed() / worst.requests)),
      .evidence = {counted_value(fmt::format("sectors per {}", access), worst.sectors / worst.requests),
                   counted_share("part of a sector that is used", worst.bytes / kSectorBytes / worst.sectors),
                   busy_share(kernel.utilization.busiest())},
      .advice = fmt::format("Let neighbouring threads {} neighbouring elements: run threadIdx.x along the "
                            "contiguous dimension, "
                            "keep each field in its own array, or go through a tile in shared memory.",
                            access),
      .remaining =
          only_moves_data
              ? std::max(utilization.busiest().share / kFullShare, kShortestKernelUs / kernel.facts.time_us)
              : remaining_with(kernel, utilization, kernel.waiting({metric::kMemoryWait}) * excess_part),
      .utilization = utilization,
      .instructions = reading ? Operation::kLoad : Operation::kStore};
}

std::optional<Bottleneck> find_bank_conflicts(const KernelCase& kernel) {
  if (!kernel.has_counts_for(FindingId::kBankConflicts)) return std::nullopt;
  const double conflicts = kernel[metric::kLoadConflicts] + kernel[metric::kStoreConflicts];
  const double wavefronts = kernel[metric::kSharedWavefronts];
  // The two come from different passes, and no access has more than 32 ways.
  const double ideal = std::max(wavefronts - conflicts, wavefronts / kWarpThreads);
  if (wavefronts <= 0 || wavefronts < kWasteful * ideal) return std::nullopt;

  Utilization utilization = kernel.utilization;
  utilization.scale(Resource::kL1, 1 - part_of(wavefronts - ideal, kernel[metric::kWavefronts]));
  return Bottleneck{
      .claim = fmt::format("Shared-memory accesses take {} as many cycles as they need, because threads of a "
                           "warp access the same bank.",
                           format_speedup(wavefronts / ideal)),
      .evidence = {counted_value("shared wavefronts", wavefronts), counted_value("without conflicts", ideal),
                   busy_share({Resource::kL1, kernel.utilization.at(Resource::kL1)})},
      .advice =
          "Pad the shared array's rows by one element, or let neighbouring threads use neighbouring words.",
      .remaining = remaining_with(kernel, utilization,
                                  kernel.waiting({metric::kSharedWait}) * (1 - ideal / wavefronts)),
      .utilization = utilization};
}

std::optional<Bottleneck> find_divergence(const KernelCase& kernel) {
  // Bounds checks keep even uniform code from a full warp.
  constexpr double kUniformThreads = 30;
  if (!kernel.has_counts_for(FindingId::kDivergence) || kernel[metric::kInstructions] <= 0)
    return std::nullopt;
  const double threads = kernel[metric::kThreadInstructions] / kernel[metric::kInstructions];
  if (threads * kWasteful > kUniformThreads) return std::nullopt;

  Utilization utilization = kernel.utilization;
  for (const Resource resource :
       {Resource::kIssue, Resource::kFloat, Resource::kInteger, Resource::kDouble, Resource::kSpecial}) {
    utilization.scale(resource, threads / kUniformThreads);
  }
  const bool part_warps = kernel.facts.launch &&
                          static_cast<double>(kernel.facts.launch->threads()) * kWasteful <= kUniformThreads;
  return Bottleneck{
      .claim = fmt::format("On average {} of a warp's 32 threads take part in an instruction, because {}.",
                           format_number(threads),
                           part_warps ? "a block is smaller than a warp" : "they branch or loop differently"),
      .evidence = {counted_value("threads per instruction", threads),
                   busy_share(kernel.utilization.busiest())},
      .advice = part_warps ? "Launch blocks of 128 or 256 threads."
                           : "Sort or group the work so that the threads of a warp take the same path.",
      .remaining = remaining_with(kernel, utilization,
                                  kernel.waiting({metric::kResultWait}) * (1 - threads / kUniformThreads)),
      .utilization = utilization};
}

std::optional<Bottleneck> find_fp64_bound(const KernelCase& kernel) {
  const std::optional<int> rate = float_to_double_rate(kernel.gpu);
  if (!kernel.has_counts_for(FindingId::kFp64Bound))
    return rate ? doubles_without_counters(kernel, *rate) : std::nullopt;
  if (!kernel.utilization.at_least(Resource::kDouble, 0.05) || kernel.runs_on_tensor_cores())
    return std::nullopt;

  const double doubles = kernel.utilization.at(Resource::kDouble);
  const double special = kernel.utilization.at(Resource::kSpecial);
  // GPUs with fast doubles convert in the unit for special functions, at a quarter of that rate. A double
  // literal in float code costs up to two conversions for an operation.
  const double conversions = rate == 2 ? std::min(special, 2 * 4 * doubles) : 0;
  Utilization utilization = kernel.utilization;
  utilization.scale(Resource::kDouble, 1.0 / rate.value_or(2));
  utilization.set(Resource::kSpecial, special - conversions);
  for (const Resource resource : {Resource::kIssue, Resource::kInteger, Resource::kDouble})
    utilization.scale(resource, instructions_left_in_float(kernel.facts.code));
  Bottleneck bottleneck{.claim = fmt::format("Double arithmetic keeps its unit busy for {} of the time.",
                                             format_share(doubles)),
                        .evidence = {busy_share({Resource::kDouble, doubles})},
                        .advice = kDoubleAdvice,
                        .remaining = remaining_with(kernel, utilization, 0),
                        .utilization = utilization};
  if (conversions > doubles) {
    bottleneck.claim += fmt::format(" The unit that converts between float and double is busy for {}.",
                                    format_share(special));
    bottleneck.evidence.push_back(busy_share({Resource::kSpecial, special}));
  }
  return bottleneck;
}

std::optional<Bottleneck> find_constant_cache(const KernelCase& kernel) {
  if (!kernel.has_counts_for(FindingId::kConstantCache)) return constants_by_size(kernel.facts);
  const double missed = std::min(1.0, 1 - kernel[metric::kConstantHits] / 100);
  const bool indexed_misses = missed >= 0.25 && kernel.utilization.at_least(Resource::kConstant, 0.1);
  if (!indexed_misses && !kernel.utilization.at_least(Resource::kConstant, kBoundShare))
    return constant_operand_misses(kernel);

  const ResourceUse busy{Resource::kConstant, kernel.utilization.at(Resource::kConstant)};
  Utilization utilization = kernel.utilization;
  utilization.scale(Resource::kConstant, indexed_misses ? 1 - missed : 1.0 / kWarpThreads);
  if (indexed_misses) {
    return Bottleneck{
        .claim = fmt::format(
            "{} of the indexed reads of constants miss the first-level cache, which holds about 2 KB.",
            format_share(missed)),
        .evidence = {counted_share("reads that miss", missed), busy_share(busy)},
        .advice = kConstantSizeAdvice,
        .remaining = remaining_with(kernel, utilization, kernel.waiting({metric::kSharedWait}) * missed),
        .utilization = utilization};
  }
  return Bottleneck{
      .claim = fmt::format(
          "The constant cache is busy for {} of the time. It serves a warp one address at a time.",
          format_share(busy.share)),
      .evidence = {busy_share(busy)},
      .advice = "Put tables that threads index differently in shared or global memory.",
      .remaining = remaining_with(kernel, utilization, 0),
      .utilization = utilization};
}

}  // namespace gtune
