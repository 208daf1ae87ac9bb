#include "profiler/analysis/kernel_findings.hpp"

#include <cuda_occupancy.h>

#include <algorithm>
#include <array>

namespace gtune {
namespace {

/// The properties that CUDA's calculator needs and that a stored device lacks.
struct Multiprocessor {
  int compute_capability;
  int warps;
  int shared_kib;
  int float_to_double_rate;
};

constexpr std::array<Multiprocessor, 13> kMultiprocessors{{{70, 64, 96, 2},
                                                           {72, 64, 96, 32},
                                                           {75, 32, 64, 32},
                                                           {80, 64, 164, 2},
                                                           {86, 48, 100, 64},
                                                           {87, 48, 164, 64},
                                                           {89, 48, 100, 64},
                                                           {90, 64, 228, 2},
                                                           {100, 64, 228, 2},
                                                           {103, 64, 228, 64},
                                                           {110, 48, 228, 64},
                                                           {120, 48, 100, 64},
                                                           {121, 48, 100, 64}}};

const Multiprocessor* multiprocessor_of(const DeviceInfo& gpu) {
  const auto* found =
      std::ranges::find(kMultiprocessors, gpu.compute_capability, &Multiprocessor::compute_capability);
  return found == kMultiprocessors.end() ? nullptr : found;
}

constexpr int kMaxBlockThreads = 1024;

cudaOccDeviceProp properties_of(const Multiprocessor& processor) {
  cudaOccDeviceProp device;
  device.computeMajor = processor.compute_capability / 10;
  device.computeMinor = processor.compute_capability % 10;
  device.numSms = 1;
  device.warpSize = kWarpThreads;
  device.maxThreadsPerBlock = kMaxBlockThreads;
  device.maxThreadsPerMultiprocessor = processor.warps * kWarpThreads;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.reservedSharedMemPerBlock = processor.compute_capability >= 80 ? 1024 : 0;
  device.sharedMemPerMultiprocessor = static_cast<std::size_t>(processor.shared_kib) * 1024;
  // A kernel that was launched with more than 48 KiB has opted in, so the opt-in limit applies.
  device.sharedMemPerBlock = device.sharedMemPerBlockOptin =
      device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  return device;
}

/// If several resources allow the same number of blocks, relieving a later one alone would not help.
Limiter limiter_of(const cudaOccResult& result) {
  const auto is_limited_by = [&](unsigned factor) { return (result.limitingFactors & factor) != 0; };
  if (is_limited_by(OCC_LIMIT_WARPS)) return Limiter::kWarps;
  if (is_limited_by(OCC_LIMIT_BLOCKS)) return Limiter::kBlocks;
  if (is_limited_by(OCC_LIMIT_REGISTERS)) return Limiter::kRegisters;
  return is_limited_by(OCC_LIMIT_SHARED_MEMORY) ? Limiter::kSharedMemory : Limiter::kBlocks;
}

}  // namespace

std::optional<Occupancy> occupancy_of(const LaunchShape& launch, const DeviceInfo& gpu) {
  const Multiprocessor* processor = multiprocessor_of(gpu);
  if (processor == nullptr || launch.threads() < 1 || launch.threads() > kMaxBlockThreads)
    return std::nullopt;

  const cudaOccDeviceProp device = properties_of(*processor);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = kMaxBlockThreads;
  kernel.numRegs = launch.registers;
  kernel.sharedSizeBytes = static_cast<std::size_t>(std::max(launch.shared_bytes, 0));
  const cudaOccDeviceState state;
  const auto threads = static_cast<int>(launch.threads());
  cudaOccResult result{};
  const cudaOccError status =
      cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, threads, 0);
  const int blocks = result.activeBlocksPerMultiprocessor;
  if (status != CUDA_OCC_SUCCESS || blocks < 1) return std::nullopt;
  return Occupancy{.blocks = blocks,
                   .warps = blocks * ((threads + kWarpThreads - 1) / kWarpThreads),
                   .most_warps = processor->warps,
                   .limiter = limiter_of(result)};
}

std::optional<int> float_to_double_rate(const DeviceInfo& gpu) {
  const Multiprocessor* processor = multiprocessor_of(gpu);
  return processor != nullptr ? std::optional{processor->float_to_double_rate} : std::nullopt;
}

}  // namespace gtune
