#include "tuner/sweep/size_checks.hpp"

#include <algorithm>

#include "common/interrupt.hpp"
#include "tuner/sweep/other_sizes.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {
namespace {

using Axes = std::vector<Dimension>;

class SizeSearch {
 public:
  explicit SizeSearch(const SizeTest& test)
      : test_{test}, kernel_{test.candidate.config}, sizes_{test.family, test.workload, kernel_} {}

  std::vector<SizeCheck> run() {
    note(test_.workload, true);
    const Axes& axes = sizes_.axes();
    const bool takes_any = !axes.empty() && holds_at_step(1, axes, false).value_or(false);
    std::map<std::int64_t, Axes> fixed;  // Grouped by length.
    for (const Dimension& axis : axes) {
      const std::int64_t step = takes_any ? 1 : finest_step({axis}, axes.size() > 1);
      if (step == 0) {
        fixed[length_of(test_.workload, axis)].push_back(axis);
      } else if (const std::optional<Workload> longer = sizes_.longer(axis, step)) {
        if (const CheckOutcome outcome = outcome_at(*longer); outcome != CheckOutcome::kNotRun)
          note(*longer, outcome == CheckOutcome::kPassed);
      }
    }
    // A kernel for square matrices accepts another width only if the height changes with it.
    for (const auto& [length, alike] : fixed) {
      if (alike.size() > 1) finest_step(alike, true);
    }
    return std::move(checks_);
  }

 private:
  void note(Workload workload, bool passed) {
    workload.batch = 1;
    checks_.push_back({kernel_, std::move(workload), passed});
  }

  CheckOutcome outcome_at(const Workload& workload) {
    throw_if_interrupted();
    CheckResult result = test_.runner.check_at(workload, test_.workload, test_.candidate, test_.data);
    if (result.outcome == CheckOutcome::kNoAnswer && !test_.family.trusts_default() && test_.defaults)
      result = test_.runner.check_at(workload, test_.workload, test_.candidate, test_.data, test_.defaults);
    if (result.cause == FailureCause::kDisputesDefault)
      checks_.push_back({test_.family.defaults(), workload, false});
    // The leading part of a data file need not be valid input, so a failure on it does not show that the
    // default is wrong.
    const bool is_excused = result.outcome == CheckOutcome::kNoAnswer && kernel_ == test_.family.defaults() &&
                            test_.family.user_file().has_recorded_inputs;
    return is_excused ? CheckOutcome::kNotRun : result.outcome;
  }

  /// Returns nothing if no such size could be tried.
  std::optional<bool> holds_at_step(std::int64_t step, const Axes& axes, bool alike) {
    std::vector<Workload> passed;
    for (const Workload& workload : sizes_.multiples_of(step, axes, alike)) {
      // This counts as a failure only if the constraint that excludes the size is later removed.
      if (!test_.family.can_launch(workload, kernel_)) {
        note(workload, false);
        continue;
      }
      const CheckOutcome outcome = outcome_at(workload);
      if (outcome == CheckOutcome::kPassed) passed.push_back(workload);
      if (outcome == CheckOutcome::kPassed || outcome == CheckOutcome::kNotRun) continue;
      note(workload, false);
      // If only the reference fails, and only at the small size, that size is probably too small for any
      // kernel.
      if (outcome == CheckOutcome::kFailed || passed.empty()) return false;
    }
    for (const Workload& workload : passed) note(workload, true);
    return passed.empty() ? std::nullopt : std::optional{true};
  }

  /// Returns 0 if the kernel passes at no other length. Searching down from the tile size causes at most one
  /// failure, which matters because a failure may kill a worker.
  std::int64_t finest_step(const Axes& axes, bool is_step_1_untried) {
    const bool alike = axes.size() > 1;
    if (is_step_1_untried && holds_at_step(1, axes, alike).value_or(false)) return 1;
    std::int64_t finest = 0;
    for (std::int64_t step = sizes_.tile(axes.front()); step > 1; step = step % 2 == 0 ? step / 2 : 1) {
      const std::optional<bool> holds = holds_at_step(step, axes, alike);
      if (holds == false) break;
      if (holds) finest = step;
    }
    return finest;
  }

  const SizeTest& test_;
  Config kernel_;
  OtherSizes sizes_;
  std::vector<SizeCheck> checks_;
};

}  // namespace

std::vector<SizeCheck> check_other_sizes(const SizeTest& test) { return SizeSearch{test}.run(); }

}  // namespace gtune
