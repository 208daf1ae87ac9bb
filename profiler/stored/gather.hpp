// Collects the stored records that are relevant to one trial or profile.
#pragma once

#include <functional>

#include "db/store.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

#include <algorithm>

namespace gtune {

struct Gathering {
  bool counters = true;
  /// Adds what the gtune that stored a trial did not record. May be empty.
  std::function<void(const DeviceInfo&, Trial&)> complete;
};

/// As a sweep does for each trial that it uses, so that a trial has one % of peak wherever it is shown.
void raise_to_what_was_reached(Peaks& peaks, const TrialIndex& index, const TrialBrief& trial);

/// `index` is of the subject's family.
[[nodiscard]] TrialRecords gather_records(const Store& store, const TrialIndex& index,
                                          const DeviceTrial& subject, const Gathering& gathering = {});

/// The same for a winners file, which holds far fewer records.
[[nodiscard]] TrialRecords gather_records(const std::vector<Winner>& winners, const DeviceTrial& subject,
                                          const Gathering& gathering = {});

/// Each GPU's measured peaks, which are empty if none are stored.
inline std::vector<Peaks> stored_peaks(const Store& store, const Trace& trace) {
  std::vector<Peaks> peaks;
  for (const TracedGpu& gpu : trace.gpus) peaks.push_back(store.peaks(gpu.device).value_or(Peaks{}));
  return peaks;
}

/// A process crashed or was killed, or records were lost.
inline bool is_partial(const Trace& trace) {
  return trace.lost_records > 0 || !std::ranges::all_of(trace.processes, &TracedProcess::finished);
}

}  // namespace gtune
