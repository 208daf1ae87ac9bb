// Types for the kernel rules. Times are shares of the kernel's time, so 0.25 is a quarter of it.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>

#include "profiler/analysis/kernel_findings.hpp"

namespace gtune {

/// A resource bounds a kernel from the first utilization on, and is saturated from the second on.
constexpr double kBoundShare = 0.6;
constexpr double kFullShare = 0.9;

constexpr double kSectorBytes = 32;

/// A launch and a few trips to memory take this long however parallel the work is.
constexpr double kShortestKernelUs = 4;

inline constexpr const char* kCostOfTf32 =
    "TF32 rounds the inputs of each product to about three decimal digits, and sums in f32, so the results "
    "change.";

enum class Resource : std::uint8_t {
  kMemory,
  kL2,
  kL1,
  kConstant,
  kIssue,
  kFloat,
  kInteger,
  kDouble,
  kSpecial,
  kTensor
};
constexpr auto names_of(Resource /*tag*/) {
  return names("memory", "L2", "L1 and shared memory", "constant cache", "instruction issue",
               "float arithmetic", "integer arithmetic", "double arithmetic",
               "special functions and conversions", "tensor cores");
}

struct ResourceUse {
  Resource resource = Resource::kMemory;
  double share = 0;
};

/// The share of the kernel's time that each resource would need at its peak rate. A resource that was not
/// counted is absent.
class Utilization {
 public:
  void set(Resource resource, double share) { shares_[resource] = share; }
  void scale(Resource resource, double factor);
  void remove(Resource resource) { shares_.erase(resource); }
  [[nodiscard]] Utilization without(Resource resource) const {
    Utilization others = *this;
    others.remove(resource);
    return others;
  }
  [[nodiscard]] bool at_least(Resource resource, double share) const;
  [[nodiscard]] double at(Resource resource) const { return shares_.at(resource); }
  /// Its share is 0 if nothing was counted.
  [[nodiscard]] ResourceUse busiest() const;

 private:
  std::map<Resource, double> shares_;
};

[[nodiscard]] bool has_counters_for(FindingId id, const Counters& counters);

/// A launch's facts, with what every rule derives from them.
struct KernelCase {
  KernelCase(const KernelFacts& kernel, const DeviceInfo& device, const Peaks& measured);

  /// Throws unless `has_counters_for` the calling rule vouches for the metric.
  [[nodiscard]] double operator[](const char* metric) const { return facts.counters.at(metric); }
  [[nodiscard]] std::optional<double> counter(const char* metric) const;
  /// The share of their time that warps spend on these waits; only those that were counted add to it.
  [[nodiscard]] double waiting(std::initializer_list<const char*> waits) const;
  [[nodiscard]] bool has_counts_for(FindingId id) const { return has_counters_for(id, facts.counters); }
  [[nodiscard]] bool runs_on_tensor_cores() const;
  /// No change takes the kernel below this share of its time.
  [[nodiscard]] double roofline_share() const {
    return facts.roofline ? facts.roofline->time_us / facts.time_us : 0;
  }
  /// The share of the time that remains once the busiest resource is saturated. More parallelism cannot go
  /// below it.
  [[nodiscard]] double remaining_when_full() const;

  const KernelFacts& facts;
  const DeviceInfo& gpu;
  const Peaks& peaks;
  Utilization utilization;
};

/// A specific cause, and the kernel as it would be without it.
struct Bottleneck {
  std::string claim;
  std::vector<Evidence> evidence;
  std::string advice;
  double remaining = 1;  ///< The share of the kernel's time that remains after the fix.
  Utilization utilization;
  std::optional<Operation> instructions;  ///< Set if only some of those that can have this cause do.
};

inline Evidence counted_value(std::string name, double value, Unit unit = Unit::kCount) {
  return {std::move(name), value, unit, EvidenceSource::kCounters};
}

inline Evidence counted_share(std::string name, double share) {
  return counted_value(std::move(name), share, Unit::kFraction);
}
inline Evidence busy_share(const ResourceUse& use) {
  return counted_share("utilization of " + std::string{name(use.resource)}, use.share);
}

// Rules about the launch's shape.
std::optional<Bottleneck> find_small_grid(const KernelCase& kernel);
std::optional<Bottleneck> find_tail_wave(const KernelCase& kernel);
std::optional<Bottleneck> find_low_occupancy(const KernelCase& kernel);

// Rules about work that the result does not need.
std::optional<Bottleneck> find_register_spill(const KernelCase& kernel);
std::optional<Bottleneck> find_uncoalesced(const KernelCase& kernel);
std::optional<Bottleneck> find_bank_conflicts(const KernelCase& kernel);
std::optional<Bottleneck> find_divergence(const KernelCase& kernel);
std::optional<Bottleneck> find_fp64_bound(const KernelCase& kernel);
std::optional<Bottleneck> find_constant_cache(const KernelCase& kernel);

// Rules about the kind of the instructions.
std::optional<Bottleneck> find_atomic_contention(const KernelCase& kernel);
std::optional<Bottleneck> find_narrow_accesses(const KernelCase& kernel);
/// The share of its instructions that code with double literals or functions would need in float.
double instructions_left_in_float(const KernelCode& code);
/// The same for the time, if the GPU's floats are `rate` times as fast. Absent unless the code widens floats.
std::optional<double> remaining_in_float_by_code(const KernelCase& kernel, int rate);

// Rules for a library's kernels.
std::optional<Bottleneck> find_no_tensor_cores(const KernelCase& kernel);
std::optional<Bottleneck> find_doubles_in_library(const KernelCase& kernel);

}  // namespace gtune
