#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "common/errors.hpp"
#include "db/records/workload.hpp"

namespace gtune {

using Integers = std::vector<std::int64_t>;

struct Parameter {
  std::string name;
  std::string summary;
  /// The values that a sweep tries by default. If empty, the parameter does not apply to this workload.
  Integers values;
  std::int64_t min = 1;
  std::int64_t max = std::numeric_limits<int>::max();
  bool compiled_in = false;
  std::vector<std::string> words;  ///< Used in place of `values` if some values are not integers.
};

struct Constraint {
  std::string name;
  std::function<bool(const Config&)> holds;
  /// If not empty, the constraint only saves time, and is waived when the user sets one of these parameters.
  std::vector<std::string> waived_by;
};

/// The thread count of a CPU version. It is tuned because waking threads can take longer than a small batch,
/// and two threads may share a core.
Parameter threads_parameter(const Workload& workload, int processors);

/// One algorithm with its parameters.
struct VariantSpace {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Constraint> constraints;  ///< Each constraint may assume that the earlier ones hold.
};

using Space = std::vector<VariantSpace>;

/// What `--set` puts in place of the default values.
struct Overrides {
  std::vector<std::string> variants;  ///< Empty for all.
  std::map<std::string, Integers> parameters;
  std::map<std::string, std::vector<std::string>> words;

  [[nodiscard]] bool includes(const VariantSpace& variant) const;
  [[nodiscard]] bool empty() const { return variants.empty() && parameters.empty() && words.empty(); }
};

struct Enumeration {
  std::int64_t total = 0;
  std::vector<Config> valid;                     ///< All valid configurations, or a sample.
  std::map<std::string, std::int64_t> rejected;  ///< Counts by the first constraint that failed.
  std::int64_t count = 0;                        ///< The number of valid configurations.
  bool is_estimate = false;                      ///< The counts come from a sample.
  std::int64_t count_low = 0;  ///< For an estimate, the true count lies from here to `count_high`.
  std::int64_t count_high = 0;
};

/// How many of a space's valid configurations to list, and which.
struct Listing {
  std::int64_t most = 0;
  std::uint64_t seed = 0;
};

constexpr std::int64_t kMaxSpacePoints = 1'000'000;

/// Throws InputError if the space has more than kMaxSpacePoints points.
Enumeration enumerate(const Space& space, const Overrides& overrides);

/// For a space with no valid configuration, names the constraint that rejected the most.
std::string why_empty(const Enumeration& space);

/// Throws InputError for an unknown variant, which a stored configuration may hold.
template <NamedEnum Variant>
Variant variant_in(const Config& config, const std::string& family) {
  const auto named = config.find("variant");
  const auto variant = named == config.end() ? std::nullopt : from_name<Variant>(to_text(named->second));
  if (!variant) throw InputError{"'" + to_text(config) + "' names none of " + family + "'s variants"};
  return *variant;
}

inline int value_of(const Config& config, const std::string& name) {
  return static_cast<int>(std::get<std::int64_t>(config.at(name)));
}

}  // namespace gtune
