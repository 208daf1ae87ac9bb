#pragma once

#include <exception>

#include "tuner/sweep/sweep.hpp"

namespace gtune {

/// The numbers of the first GPU of each model.
std::vector<int> one_of_each_model(const std::vector<DeviceInfo>& gpus);

/// All of it is this GPU's alone, but for the file behind the store.
struct GpuSweep {
  const Family& family;
  const SweepOptions& options;
  SweepDevices devices;
  Store& store;
  Progress& progress;
};

struct GpuResult {
  SweepReport report;
  std::exception_ptr failure;  ///< One GPU's does not stop the others.
};

std::vector<GpuResult> sweep_at_once(std::vector<GpuSweep> sweeps);

}  // namespace gtune
