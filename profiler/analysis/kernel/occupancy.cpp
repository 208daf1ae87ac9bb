#include "profiler/analysis/kernel/occupancy.hpp"

#include <algorithm>
#include <array>

namespace gtune {
namespace {

struct Multiprocessor {
  int compute_capability;
  int warps;
  int blocks;
  int shared_kib;
  int float_to_double_rate;
};

constexpr std::array<Multiprocessor, 13> kMultiprocessors{{{70, 64, 32, 96, 2},
                                                           {72, 64, 32, 96, 32},
                                                           {75, 32, 16, 64, 32},
                                                           {80, 64, 32, 164, 2},
                                                           {86, 48, 16, 100, 64},
                                                           {87, 48, 16, 164, 64},
                                                           {89, 48, 24, 100, 64},
                                                           {90, 64, 32, 228, 2},
                                                           {100, 64, 32, 228, 2},
                                                           {103, 64, 32, 228, 64},
                                                           {110, 48, 24, 228, 64},
                                                           {120, 48, 24, 100, 64},
                                                           {121, 48, 24, 100, 64}}};

const Multiprocessor* multiprocessor_of(const DeviceInfo& gpu) {
  const auto* found =
      std::ranges::find(kMultiprocessors, gpu.compute_capability, &Multiprocessor::compute_capability);
  return found == kMultiprocessors.end() ? nullptr : found;
}

int in_steps_of(int step, int amount) { return (amount + step - 1) / step * step; }

}  // namespace

std::optional<Occupancy> occupancy_of(const LaunchShape& launch, const DeviceInfo& gpu) {
  constexpr int kRegistersPerScheduler = 16384;
  const Multiprocessor* processor = multiprocessor_of(gpu);
  if (processor == nullptr || launch.threads() < 1 || launch.threads() > 1024) return std::nullopt;

  const int block_warps = in_steps_of(kWarpThreads, static_cast<int>(launch.threads())) / kWarpThreads;
  Occupancy occupancy{.blocks = processor->warps / block_warps, .most_warps = processor->warps};
  const auto hold_to = [&](int blocks, Limiter limiter) {
    if (blocks >= occupancy.blocks) return;
    occupancy.blocks = blocks;
    occupancy.limiter = limiter;
  };
  hold_to(processor->blocks, Limiter::kBlocks);
  if (launch.registers > 0) {
    const int warp_registers = in_steps_of(8, launch.registers) * kWarpThreads;
    hold_to(kRegistersPerScheduler / warp_registers * kSchedulers / block_warps, Limiter::kRegisters);
  }
  if (launch.shared_bytes > 0) {
    const int block_bytes = gpu.compute_capability >= 80
                                ? in_steps_of(128, launch.shared_bytes) + 1024  // The driver's.
                                : in_steps_of(256, launch.shared_bytes);
    hold_to(processor->shared_kib * 1024 / block_bytes, Limiter::kSharedMemory);
  }
  occupancy.warps = occupancy.blocks * block_warps;
  return occupancy.blocks > 0 ? std::optional{occupancy} : std::nullopt;
}

std::optional<int> float_to_double_rate(const DeviceInfo& gpu) {
  const Multiprocessor* processor = multiprocessor_of(gpu);
  return processor != nullptr ? std::optional{processor->float_to_double_rate} : std::nullopt;
}

}  // namespace gtune
