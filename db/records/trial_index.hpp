// Compact summaries of a family's trials, for processing hundreds of thousands of trials at once.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "db/records/run.hpp"

namespace gtune {

/// One parameter with one value.
struct Choice {
  std::string name;
  Value value;
};

/// A trial without its samples, its kernels and its texts.
struct TrialBrief {
  TrialId id{};
  RunId run{};                 ///< The run that measured the trial.
  std::uint32_t device = 0;    ///< An index into `devices`.
  std::uint32_t workload = 0;  ///< An index into `workloads`.
  Stage stage = Stage::kSearch;
  Cache cache = Cache::kWarm;
  Status status = Status::kOk;
  MemoryMode memory = MemoryMode::kDevice;
  double median_us = 0;
  double low_us = 0;
  double high_us = 0;
  std::optional<double> error;
  std::optional<double> elapsed_s;  ///< The time from the start of the run to the end of the trial.
  Work work;
  /// The configuration, as indices into TrialIndex::choices, sorted by parameter name.
  std::vector<std::uint32_t> choices;
};

struct TrialIndex {
  std::string family;
  std::vector<DeviceInfo> devices;
  std::vector<Workload> workloads;
  std::vector<Choice> choices;
  std::vector<TrialBrief> trials;  ///< By id.

  /// Null if the trial has no such parameter.
  [[nodiscard]] const Value* value_of(const TrialBrief& trial, std::string_view parameter) const {
    for (const std::uint32_t choice : trial.choices) {
      if (choices[choice].name == parameter) return &choices[choice].value;
    }
    return nullptr;
  }

  [[nodiscard]] Config config_of(const TrialBrief& trial) const {
    Config config;
    for (const std::uint32_t choice : trial.choices)
      config.emplace(choices[choice].name, choices[choice].value);
    return config;
  }

  /// Null if there is none.
  [[nodiscard]] const TrialBrief* find(TrialId id) const {
    const auto found = std::ranges::lower_bound(trials, id, {}, &TrialBrief::id);
    return found != trials.end() && found->id == id ? &*found : nullptr;
  }
};

}  // namespace gtune
