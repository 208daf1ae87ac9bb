#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <shared_mutex>

#include "db/store.hpp"
#include "kernels/family.hpp"
#include "tuner/compile/compiler.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/sweep/options.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

using DeviceMaker = std::function<std::unique_ptr<Device>()>;

/// What a sweep runs on. Each device is closed before the next is given work, so that one process at a time
/// holds the GPU and the host's memory.
struct SweepDevices {
  Compiler& compiler;
  std::unique_ptr<Device> device;
  DeviceInfo info;
  DeviceMaker make_tracer;  ///< Unset when the device is a CPU, as are `make_cpu` and `make_meter`.
  DeviceMaker make_cpu;
  DeviceMaker make_meter;
  /// Shared by the sweeps of several GPUs. They search kernels concurrently, and each sweep has exclusive use
  /// of the host for its other phases.
  std::shared_ptr<std::shared_mutex> host = std::make_shared<std::shared_mutex>();
};

SweepReport sweep(const Family& family, const SweepOptions& options, SweepDevices devices, Store& store,
                  Progress& progress);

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
