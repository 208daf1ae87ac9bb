// Finds the size and batch from which a GPU is faster than the tuned CPU version, end to end.
#pragma once

#include "tuner/sweep/report.hpp"

namespace gtune {

/// The crossover among a sweep's sizes and batches, for one precision, one choice of settings and one kind of
/// memory.
struct Crossover {
  ElementType precision = ElementType::kF32;
  Values settings;
  CallerMemory memory = CallerMemory::kPageable;
  /// The smallest workload such that the GPU wins on every workload with at least as many pixels.
  std::optional<Workload> from;
  int wins = 0;
  int compared = 0;
};

/// Returns the crossovers in sweep order, for the cases that have both a GPU winner and a CPU winner.
std::vector<Crossover> crossovers(const SweepReport& report);

}  // namespace gtune
