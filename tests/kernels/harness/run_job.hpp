// A family's job on the harness, and its reference, on the same inputs.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "kernels/elements.hpp"
#include "kernels/family.hpp"
#include "tests/kernels/harness/host_backend.hpp"

namespace gtune::harness {

/// One buffer for each input, or each output, of a whole batch.
using Batch = std::vector<Bytes>;

/// How many elements the inputs and the outputs lie past an aligned address.
struct Misalignment {
  std::size_t inputs = 0;
  std::size_t outputs = 0;
};

Batch random_inputs(const Family& family, const Workload& workload);

Batch run_reference(const Family& family, const Workload& workload, const Batch& inputs);
Batch run_cpu_job(const Family& family, const Workload& workload, const Config& config, const Batch& inputs);

/// Outputs and scratch start as poison. Throws LaunchError, which includes a write to an input or before the
/// start of a buffer. A job that prepares state is first run on one item, to check that it leaves that state
/// usable.
Batch run_job(const Family& family, const Workload& workload, const Config& config, const Batch& inputs,
              const Options& options = {}, Misalignment misalignment = {});

/// The family's tolerance for these inputs.
double allowed_gap(const Family& family, const Workload& workload, const Batch& inputs);

testing::AssertionResult matches_reference(const Family& family, const Workload& workload,
                                           const Batch& inputs, const Batch& outputs);

}  // namespace gtune::harness
