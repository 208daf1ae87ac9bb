#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

using Integers = std::vector<std::int64_t>;

struct Parameter {
  std::string name;
  std::string summary;
  /// Those that a sweep tries unless told otherwise. With none, it does not apply to this workload.
  Integers values;
  std::int64_t min = 1;
  std::int64_t max = std::numeric_limits<int>::max();
  bool compiled_in = false;
};

struct Constraint {
  std::string name;
  std::function<bool(const Config&)> holds;
  /// It only saves time, and is waived when the user sets one of the parameters that it reads.
  std::vector<std::string> waived_by;
};

/// One algorithm with its parameters.
struct VariantSpace {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  std::vector<Constraint> constraints;  ///< Each may rely on those before it.
};

using Space = std::vector<VariantSpace>;

/// What `--set` puts in place of the default values.
struct Overrides {
  std::vector<std::string> variants;  ///< Empty for all.
  std::map<std::string, Integers> parameters;

  [[nodiscard]] bool includes(const VariantSpace& variant) const;
  [[nodiscard]] bool empty() const { return variants.empty() && parameters.empty(); }
};

struct Enumeration {
  std::int64_t total = 0;
  std::vector<Config> valid;
  std::map<std::string, std::int64_t> rejected;  ///< By the first constraint that failed.
};

constexpr std::int64_t kMaxSpacePoints = 1'000'000;

/// Throws InputError past kMaxSpacePoints.
Enumeration enumerate(const Space& space, const Overrides& overrides);

/// For a space with nothing valid: the constraint that turned most away.
std::string why_empty(const Enumeration& space);

inline int value_of(const Config& config, const std::string& name) {
  return static_cast<int>(std::get<std::int64_t>(config.at(name)));
}

}  // namespace gtune
