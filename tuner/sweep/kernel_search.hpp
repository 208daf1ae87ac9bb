#pragma once

#include <list>

#include "tuner/search/search.hpp"
#include "tuner/sweep/progress.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// Searches one workload's kernel parameters, with the data on the GPU or on the CPU.
class KernelSearch {
 public:
  /// Starts the compiles, so that they run ahead while earlier workloads are measured.
  KernelSearch(TrialRunner& runner, const Workload& workload);

  [[nodiscard]] std::size_t size() const { return std::max(search_->size(), waiting_.size()); }

  /// Measures configurations as they finish compiling. After `allowance_s`, continues only until one has
  /// passed.
  Outcome run(std::optional<double> allowance_s, Progress& progress);

 private:
  struct Waiting {
    TrialRunner::Planned planned;
    const Config* proposal = nullptr;  ///< Null for a baseline that the search has not proposed.
  };

  [[nodiscard]] Config placed(const Config& kernel) const;
  void take_proposals();
  void measure(Waiting next);
  /// Checks the likely winner while waiting for the compilers. Returns false if there was nothing to check.
  bool check_leader();
  /// Reports the result to the search, and adds the trial to the candidates.
  void enter(const Trial& trial, const Config* proposal);

  TrialRunner& runner_;
  Workload workload_;
  Outcome outcome_;
  std::optional<Search> search_;
  std::list<Waiting> waiting_;
  Config baseline_;
  bool may_baseline_win_ = false;  ///< False if the flags or the shard exclude the baseline.
  std::optional<Trial> measured_baseline_;
  std::map<std::string, double> leaders_us_;  ///< By variant.
  bool is_out_of_time_ = false;
};

}  // namespace gtune
