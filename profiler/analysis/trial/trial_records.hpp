#pragma once

#include <optional>
#include <vector>

#include "db/records/device.hpp"
#include "db/records/launch.hpp"
#include "db/records/trace.hpp"
#include "db/records/trial.hpp"

namespace gtune {

/// A trial with its trace, counters and energy, where those were recorded.
struct Observed {
  Trial trial;
  std::optional<Trace> trace;
  std::optional<TimeBreakdown> breakdown;
  std::optional<CounterReport> counters;
  std::optional<double> energy_j;
};

/// All the stored records that are relevant to one trial.
struct TrialRecords {
  Observed subject;
  DeviceInfo device;
  Peaks peaks;  ///< May be empty.
  /// Of the same family, size and settings, in any batch and precision, on the same model, data and code.
  /// Oldest first.
  std::vector<Observed> others;
  /// The workload's winner for ordinary host memory on the other kind of device: the CPU's beside a GPU's.
  std::optional<Trial> rival;
};

}  // namespace gtune
