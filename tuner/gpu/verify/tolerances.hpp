// The constants that derive an element's tolerance from its type and the spec. docs/reference/verification.md
// has the rule.
#pragma once

#include "tuner/gpu/verify/test_data.hpp"

namespace gtune {

/// How a result is judged on one set of data.
struct Strictness {
  /// The answer is stored, so no reference can run again to show the effect of rounding.
  bool is_from_answer = false;
  bool is_timed_data = true;    ///< The user's own tolerances were written for the timed data.
  double timed_full_scale = 1;  ///< The output's largest value on the timed data.
};

/// `step` is the size of the perturbations from which the spreads were measured.
probes::Allowance allowance_for(const TestBuffer& buffer, ElementType type, const Survey& answer,
                                const Strictness& strictness, double step);

/// The relative size of the perturbation of each input. The least precise type among the buffers decides it.
double nudge_step(const Signature& signature, const TestData& data);

/// How far two runs of the reference may differ before any spread is known, as a multiple of the tolerance. A
/// different order of rounding stays within this limit, and a race does not.
double leeway_between_runs(ElementType type);

/// The largest magnitude, against which a trial's `error` is stated, or 1 if that is 0.
double full_scale_of(const GpuArray& answer, const Survey& survey, const GpuArrays& arrays);

}  // namespace gtune
