#pragma once

#include <exception>

#include "tuner/sweep/sweep.hpp"

namespace gtune {

/// The numbers of the first card of each model.
std::vector<int> one_of_each_model(const std::vector<DeviceInfo>& cards);

/// All of it is this card's alone, but for the file behind the store.
struct CardSweep {
  const Family& family;
  const SweepOptions& options;
  Rig rig;
  Store& store;
  Progress& progress;
};

struct CardResult {
  SweepReport report;
  std::exception_ptr failure;  ///< One card's does not stop the others.
};

std::vector<CardResult> sweep_at_once(std::vector<CardSweep> sweeps);

}  // namespace gtune
