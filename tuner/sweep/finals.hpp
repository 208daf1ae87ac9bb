#pragma once

#include <set>

#include "tuner/sweep/trial_runner.hpp"

namespace gtune {

/// Sorts the fastest first. Equal times are ordered by id, so that a repeated sweep sees the same order.
void sort_by_time(std::vector<Trial>& trials);

/// Which bound a trial breaks, if any.
std::optional<std::string> broken_bound(const Trial& trial, const Bounds& bounds);

/// Returns the fastest finalist, unless others are within its noise. Copies can hide a slow kernel, so a tie
/// goes to the kernel that comes first in `kernels`, then to the simpler pipeline.
const Trial& break_tie(const std::vector<Trial>& finalists, const std::vector<Trial>& kernels);

/// Removes a kernel that has failed a check from the candidates. `refuted` may be one of the outcome's own
/// trials.
void drop_kernel(Outcome& outcome, const Trial& refuted);

/// Measures the fastest trials for one kind of caller memory again, interleaved with the baseline, and
/// records the winner in `outcome`. The `invited` trials take part however slow they are.
void hold_final(TrialRunner& runner, std::vector<Trial> passed, Outcome& outcome,
                const std::set<TrialId>& invited = {});

}  // namespace gtune
