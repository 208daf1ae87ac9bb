// The Plan of an exported header.
#pragma once

#include "kernels/enhance/enqueue.hpp"
#include "kernels/runtime/family_plan.hpp"

namespace gtune::enhance {

GTUNE_DECLARE_WINNERS(Kind);

/// Filters each frame of a batch, and then sends it through a curve.
class Plan : public runtime::TypedPlan<unsigned char, unsigned char> {
 public:
  /// Runs ten rounds of smooth, and then equalises the histogram.
  Plan(int width, int height, std::int64_t batch = 1) : Plan{width, height, Chain{}, batch} {}

  Plan(int width, int height, const Chain& chain, std::int64_t batch = 1) : TypedPlan{batch} {
    const Problem problem{width, height, chain};
    if (!is_valid(problem)) return;
    const auto job_for = [&](const Tuned& row) {
      const bool suits = row.option.same_settings || is_good_guess(problem, row.tuning);
      return suits ? std::optional{job_of(problem, row.tuning)} : std::nullopt;
    };
    prepare(width, height, options_from(tuned(), kind_of(problem), job_for),
            job_of(problem, default_tuning(problem)), compiled_in<unsigned char>());
  }

 private:
  static bool is_valid(const Problem& problem) {
    const Chain& chain = problem.chain;
    return runtime::is_valid_size(problem.width, problem.height) &&
           problem.pixels() <= histogram::kMaxPixels && (!chain.filter || conv::is_valid(*chain.filter)) &&
           chain.border <= conv::Border::kSymmetric && chain.rounds >= 0 && chain.curve.rule < Rule::kInvalid;
  }
};

}  // namespace gtune::enhance
