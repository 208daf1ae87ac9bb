#pragma once

#include <set>

#include "tuner/sweep/progress.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// The pass after the timing that reads energy and hardware counters. What is stored is not read again.
class Metering {
 public:
  Metering(TrialRunner& runner, Device& meter, Workload prepared_for, Instruments instruments,
           SweepReport& report)
      : runner_{runner},
        meter_{meter},
        instruments_{std::move(instruments)},
        report_{report},
        prepared_for_{std::move(prepared_for)} {}

  /// Makes each winner the one among its finalists that takes the least energy.
  void choose_by_energy(Progress& progress);
  /// Briefly, and of the first few.
  void measure_headline_energy();
  /// Of each workload's kernel finalists and baseline. Do this last, since it may slow the process down.
  void read_counters(Progress& progress);

 private:
  std::optional<double> energy_j(const Trial& trial, double window_us);
  void count(const Trial& trial);

  TrialRunner& runner_;
  Device& meter_;
  Instruments instruments_;
  SweepReport& report_;
  Workload prepared_for_;
  std::set<TrialId> unmetered_;  ///< The meter gave no reading for these.
  std::string why_uncounted_;    ///< Of the last trial that went without its counters.
};

}  // namespace gtune
