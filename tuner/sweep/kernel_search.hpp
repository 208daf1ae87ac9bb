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

  /// Measures whatever is compiled first. After `allowance` it goes on only until something has passed.
  Outcome run(std::optional<double> allowance_s, Progress& progress);

 private:
  struct Waiting {
    TrialRunner::Planned planned;
    const Config* proposal = nullptr;  ///< Null for a baseline that the search has not proposed.
  };

  [[nodiscard]] Config placed(const Config& kernel) const;
  void take_proposals();
  void measure(Waiting next);
  /// Uses a wait for the compilers to check the likely winner. False if there was nothing to do.
  bool check_leader();
  /// Tells the search, and lets the trial compete.
  void enter(const Trial& trial, const Config* proposal);

  TrialRunner& runner_;
  Workload workload_;
  Outcome outcome_;
  std::optional<Search> search_;
  std::list<Waiting> waiting_;
  Config baseline_;
  bool may_baseline_win_ = false;  ///< Not if the flags or the shard leave it out of the space.
  std::optional<Trial> measured_baseline_;
  std::map<std::string, double> leaders_us_;  ///< By variant.
  bool is_out_of_time_ = false;
};

}  // namespace gtune
