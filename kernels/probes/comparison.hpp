// The result of comparing an output with the reference, and the rule for it. The GPU and the host share both.
#pragma once

#include "kernels/common/portable.hpp"

namespace gtune::probes {

struct Comparison {
  unsigned long long mismatches;
  unsigned long long last_mismatch;  ///< Its index.
  unsigned long long error_bits;     ///< Of a double: non-negative ones are ordered as their bits are.
};

/// Equal infinities and two NaNs are 0 apart; a NaN is infinitely far from any number.
GTUNE_ANYWHERE inline double gap_between(double a, double b) {
  const bool a_is_nan = a != a;  // NOLINT(misc-redundant-expression): NVRTC has no <cmath>
  const bool b_is_nan = b != b;  // NOLINT(misc-redundant-expression)
  if (a == b || (a_is_nan && b_is_nan)) return 0;
  const double gap = a < b ? b - a : a - b;
  constexpr double kLargest = 1.7976931348623157e308;
  return gap < kLargest ? gap : kLargest;
}

/// Whether an integer this far from the exact answer is a fair rounding of a sum within the tolerance.
GTUNE_ANYWHERE inline bool is_near_a_tie(double gap_from_exact, double tolerance) {
  return tolerance > 0 && gap_from_exact <= 0.5 + tolerance;
}

}  // namespace gtune::probes
