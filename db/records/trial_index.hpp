// A family's trials in brief, for work on hundreds of thousands of them at once.
#pragma once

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
  RunId run{};                 ///< The one that measured it.
  std::uint32_t device = 0;    ///< Into `devices`.
  std::uint32_t workload = 0;  ///< Into `workloads`.
  Stage stage = Stage::kSearch;
  Cache cache = Cache::kWarm;
  Status status = Status::kOk;
  MemoryMode memory = MemoryMode::kDevice;
  double median_us = 0;
  double low_us = 0;
  double high_us = 0;
  std::optional<double> error;
  std::optional<double> elapsed_s;  ///< From the start of its run to its own end.
  Work work;
  std::vector<std::uint32_t> choices;  ///< Its configuration: into `choices`, in the order of their names.
};

struct TrialIndex {
  std::string family;
  std::vector<DeviceInfo> devices;
  std::vector<Workload> workloads;
  std::vector<Choice> choices;
  std::vector<TrialBrief> trials;  ///< By id.

  /// Null if the trial has no such parameter.
  [[nodiscard]] const Value* value_of(const TrialBrief& trial, std::string_view parameter) const;
  [[nodiscard]] Config config_of(const TrialBrief& trial) const;
  /// Null if there is none.
  [[nodiscard]] const TrialBrief* find(TrialId id) const;
};

}  // namespace gtune
