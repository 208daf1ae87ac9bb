#pragma once

#include <functional>
#include <memory>
#include <shared_mutex>

#include "db/store.hpp"
#include "kernels/family.hpp"
#include "tuner/compile/compiler.hpp"
#include "tuner/measure/device.hpp"
#include "tuner/sweep/options.hpp"
#include "tuner/sweep/progress.hpp"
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
  std::shared_mutex* host = nullptr;
};

SweepReport sweep(const Family& family, const SweepOptions& options, SweepDevices devices, Store& store,
                  Progress& progress);

}  // namespace gtune
