// The numbers by which an element's tolerance follows from its type and the spec.
// docs/reference/verification.md has the rule.
#pragma once

#include "tuner/gpu/verify/test_data.hpp"

namespace gtune {

/// How a result is judged on one set of data.
struct Strictness {
  bool is_from_answer = false;  ///< No reference can be run again to see how rounding moves it.
  bool is_timed_data = true;    ///< The data for which the user's own tolerances were written.
  double timed_full_scale = 1;  ///< The output's largest value on that data.
};

/// `step` is that of the nudges from which the spreads come.
probes::Allowance allowance_for(const TestBuffer& buffer, ElementType type, const Survey& answer,
                                const Strictness& strictness, double step);

/// By how much the inputs are nudged, as a fraction of each. The coarsest type among the buffers decides.
double nudge_step(const Signature& signature, const TestData& data);

/// How many times the tolerance two runs of the reference may differ before any spread is known. Rounding in
/// another order stays within that, and a race does not.
double leeway_between_runs(ElementType type);

/// The largest magnitude, against which a trial's `error` is stated, or 1 if that is 0.
double full_scale_of(const GpuArray& answer, const Survey& survey, const GpuArrays& arrays);

}  // namespace gtune
