#pragma once

#include "kernels/runtime/transfer.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// The pipeline's parameters, for `--set` and `gtune list`. A sweep derives the values that are not listed.
std::vector<Parameter> transfer_parameters();

/// Combines the kernel with this transfer, and shrinks the chunk to fit the batch and the memory budget.
Config fitted(const TrialRunner& runner, const Workload& workload, const Config& kernel,
              runtime::Transfer transfer);

/// Measures a workload's fastest kernels in the host memory modes, and finds the winners. `small_batch` is
/// the outcome of the same workload's smallest batch, whose best kernel may suit small chunks better.
void search_transfers(TrialRunner& runner, Outcome& outcome, const Outcome& small_batch);

}  // namespace gtune
