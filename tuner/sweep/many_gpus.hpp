#pragma once

#include <exception>

#include "tuner/sweep/sweep.hpp"

namespace gtune {

/// Returns the index of the first GPU of each model.
std::vector<int> one_of_each_model(const std::vector<DeviceInfo>& gpus);

/// Every member belongs to this GPU alone. Only the store's database file is shared.
struct GpuSweep {
  const Family& family;
  const SweepOptions& options;
  SweepDevices devices;
  Store& store;
  Progress& progress;
};

struct GpuResult {
  SweepReport report;
  std::exception_ptr failure;  ///< A failure on one GPU does not stop the other GPUs.
};

std::vector<GpuResult> sweep_at_once(std::vector<GpuSweep> sweeps);

}  // namespace gtune
