#pragma once

#include <set>

#include "tuner/sweep/progress.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// The pass after timing that reads energy and hardware counters. Stored readings are not taken again.
class Metering {
 public:
  Metering(TrialRunner& runner, Device& meter, Workload prepared_for, Instruments instruments,
           SweepReport& report)
      : runner_{runner},
        meter_{meter},
        instruments_{std::move(instruments)},
        report_{report},
        prepared_for_{std::move(prepared_for)} {}

  /// Replaces each winner with the finalist that uses the least energy.
  void choose_by_energy(Progress& progress);
  /// Takes a short energy measurement of the first few headline results.
  void measure_headline_energy();
  /// Reads the counters of each workload's kernel finalists and baseline. Call this last, because it may slow
  /// the process down.
  void read_counters(Progress& progress);

 private:
  std::optional<double> energy_j(const Trial& trial, double window_us);
  void count(const Trial& trial);

  TrialRunner& runner_;
  Device& meter_;
  Instruments instruments_;
  SweepReport& report_;
  Workload prepared_for_;
  std::set<TrialId> unmetered_;  ///< The trials for which the meter gave no reading.
  std::string why_uncounted_;    ///< Why counters were missing, for the latest trial without them.
};

}  // namespace gtune
