#pragma once

#include <list>

#include "tuner/sweep/progress.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// The order in which the strategy visits a space, cut to the budget.
std::vector<Config> search_order(std::vector<Config> valid, const SweepOptions& options);

/// Searches one workload's kernel parameters, with the data on the card or on the CPU.
class KernelSearch {
 public:
  /// Starts the compiles, so that they run ahead while earlier workloads are measured.
  KernelSearch(TrialRunner& runner, const Workload& workload);

  [[nodiscard]] std::size_t size() const { return waiting_.size(); }

  /// Measures whatever is compiled first. After `allowance` it goes on only until something has passed.
  Outcome run(std::optional<double> allowance_s, Progress& progress);

 private:
  [[nodiscard]] Config placed(const Config& kernel) const;

  TrialRunner& runner_;
  Workload workload_;
  std::list<TrialRunner::Planned> waiting_;
  Config baseline_;
  bool baseline_competes_ = false;
  std::string emptiness_;
};

}  // namespace gtune
