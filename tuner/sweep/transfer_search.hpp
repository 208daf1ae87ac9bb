#pragma once

#include "kernels/runtime/transfer.hpp"
#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// The pipeline's parameters, for `--set` and `gtune list`. A sweep derives the values that are not listed.
std::vector<Parameter> transfer_parameters();

/// The kernel with this transfer, its chunk shrunk to the batch and to the memory that it may take.
Config fitted(const TrialRunner& runner, const Workload& workload, const Config& kernel,
              runtime::Transfer transfer);

/// Carries a workload's leading kernels through the host's memory modes, and finds the winners.
/// `small_batch` is the same workload's smallest batch, whose best kernel may suit small chunks better.
void search_transfers(TrialRunner& runner, Outcome& outcome, const Outcome& small_batch);

}  // namespace gtune
