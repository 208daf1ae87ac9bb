// The configurations of conv whose kernels are compiled for the harness, and what the tests do with them.
#pragma once

#include <ostream>

#include "kernels/conv/family.hpp"
#include "tests/kernels/conv/config_of.hpp"
#include "tests/kernels/harness/run_job.hpp"

namespace gtune::conv {

struct Case {
  std::string name;
  ElementType precision = ElementType::kF32;
  Tuning tuning;
  std::vector<std::string> filters;  ///< Some for which it has kernels.
};

inline void PrintTo(const Case& each, std::ostream* out) { *out << to_text(config_of(each.tuning)); }

const std::vector<Case>& cases();
const Case& case_named(const std::string& name);

struct Shape {
  int width = 0;
  int height = 0;
  int batch = 1;
};

Workload workload_of(ElementType precision, const Shape& shape, const std::string& filter,
                     Border border = Border::kZero);

/// Noise without u8's bands, whose flatness could hide a misplaced pixel of a small image.
harness::Batch telling_inputs(const Workload& workload);

/// The result must be within the tolerance of the reference. Except for an FFT, it must also equal the
/// ordered reference bit for bit.
testing::AssertionResult is_right(const Workload& workload, const Tuning& tuning,
                                  const harness::Batch& inputs,
                                  harness::Order order = harness::Order::kForward,
                                  harness::Misalignment misalignment = {});

}  // namespace gtune::conv
