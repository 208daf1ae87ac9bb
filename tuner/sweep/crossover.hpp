// From which size and batch on a GPU beats the tuned CPU version, end to end.
#pragma once

#include "tuner/sweep/report.hpp"

namespace gtune {

/// Over a sweep's sizes and batches, for one precision, one choice of settings and one kind of memory.
struct Crossover {
  ElementType precision = ElementType::kF32;
  Values settings;
  CallerMemory memory = CallerMemory::kPageable;
  /// The least work on which the GPU wins, as it does on all that has as many pixels or more.
  std::optional<Workload> from;
  int wins = 0;
  int compared = 0;
};

/// In the order of the sweep, for whatever has both a GPU's winner and the CPU's.
std::vector<Crossover> crossovers(const SweepReport& report);

}  // namespace gtune
