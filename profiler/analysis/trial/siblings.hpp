#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>

#include "db/records/finding.hpp"
#include "profiler/analysis/trial/trial_records.hpp"

namespace gtune {

inline Evidence time_evidence(std::string name, const Trial& trial) {
  return {std::move(name), median_of(trial), Unit::kMicroseconds, EvidenceSource::kTrial};
}

/// Whether their confidence intervals for the time per frame do not overlap.
bool faster_beyond_noise(const Trial& fast, const Trial& slow);

/// The time that `other` takes for as many frames as `trial` has.
double time_for_batch_of(const Trial& trial, const Trial& other);

/// Takes the speedup of a finding about `trial` from `other`. The settings to change are appended to
/// `advice`.
void measure_by(Finding& finding, const Trial& trial, const Trial& other, std::string_view advice);

/// Says no more than that `fast` was measured to be faster. `what` is a "kernel" or a "configuration".
Finding slower_than(const Trial& trial, const Trial& fast, std::string_view what);

/// The trials that passed, one for each workload and configuration, around one that is being explained.
class Siblings {
 public:
  using Filter = std::function<bool(const Trial&)>;

  /// `records` must outlive this.
  explicit Siblings(const TrialRecords& records);

  [[nodiscard]] const TrialRecords& records() const { return records_; }
  /// With a trace, counters or energy that another measurement of its configuration has.
  [[nodiscard]] const Observed& subject() const { return subject_; }
  /// Every configuration except the subject's.
  [[nodiscard]] const std::vector<Observed>& all() const { return siblings_; }

  /// The sibling that passes `fits` and has the fewest differences other than `varied`. Ties go to a sibling
  /// that beats `to`, and then to the fastest.
  [[nodiscard]] const Observed* nearest(const Trial& to, const Filter& fits,
                                        std::initializer_list<std::string_view> varied = {}) const;
  [[nodiscard]] const Observed* fastest(const Filter& fits) const;
  /// The lowest median may be a noisy one, so this need not be `fastest`.
  [[nodiscard]] const Observed* fastest_that_beats(const Trial& slow, const Filter& fits) const;
  /// The subject's kernel on the same workload, with the data on the GPU.
  [[nodiscard]] const Observed* kernel_alone() const;
  /// The fastest other kernel on the same workload, with the data on the GPU.
  [[nodiscard]] const Observed* fastest_kernel_alone() const;

  /// Faster beyond noise, and by enough to matter.
  [[nodiscard]] bool beats(const Trial& fast, const Trial& slow) const;

 private:
  const TrialRecords& records_;
  Observed subject_;
  std::vector<Observed> siblings_;
};

/// The findings for the time that a GPU trial spends outside its kernels. The rules in call/rules.hpp give
/// the estimates, and the trial's siblings confirm or overrule them.
[[nodiscard]] std::vector<Finding> call_causes(const Siblings& siblings);

/// The findings for a GPU trial's kernels, with the times of the whole call. If a sibling's kernel is faster,
/// a finding always says so. Only a trial on GPU memory can get `at-limit`.
[[nodiscard]] std::vector<Finding> kernel_causes(const Siblings& siblings);

}  // namespace gtune
