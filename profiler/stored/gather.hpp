// Collects the stored records that are relevant to one trial.
#pragma once

#include <functional>

#include "db/store.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

struct Gathering {
  bool counters = true;
  /// Adds what the gtune that stored a trial did not record. May be empty.
  std::function<void(const DeviceInfo&, Trial&)> complete;
};

/// As a sweep does for each trial that it uses, so that a trial has one % of peak wherever it is shown.
void raise_to_what_was_reached(Limits& limits, const TrialIndex& index, const TrialBrief& trial);

/// `index` is of the subject's family.
[[nodiscard]] TrialRecords gather_records(const Store& store, const TrialIndex& index,
                                          const DeviceTrial& subject, const Gathering& gathering = {});

/// The same for a winners file, which holds far fewer records.
[[nodiscard]] TrialRecords gather_records(const std::vector<Winner>& winners, const DeviceTrial& subject,
                                          const Gathering& gathering = {});

}  // namespace gtune
