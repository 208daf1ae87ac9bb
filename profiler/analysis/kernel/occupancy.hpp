#pragma once

#include <cstdint>
#include <optional>

#include "db/records/device.hpp"
#include "db/records/launch.hpp"

namespace gtune {

constexpr int kWarpThreads = 32;
constexpr int kSchedulers = 4;  ///< Of a multiprocessor.

/// A grid is small if it has blocks for at most this share of the multiprocessors.
constexpr double kSmallGridPart = 2.0 / 3;

/// What keeps a multiprocessor from holding one block more.
enum class Limiter : std::uint8_t { kWarps, kBlocks, kRegisters, kSharedMemory };

/// How many of a launch's blocks one multiprocessor holds at once.
struct Occupancy {
  int blocks = 0;
  int warps = 0;
  int most_warps = 0;  ///< The most that a multiprocessor can hold.
  Limiter limiter = Limiter::kWarps;

  [[nodiscard]] double occupancy() const { return static_cast<double>(warps) / most_warps; }
};

/// Asks CUDA's occupancy calculator. Absent for an unknown compute capability, and for a launch that cannot
/// fit.
[[nodiscard]] std::optional<Occupancy> occupancy_of(const LaunchShape& launch, const DeviceInfo& gpu);

/// How many times as fast the GPU multiplies and adds floats as doubles; absent if it is unknown.
[[nodiscard]] std::optional<int> float_to_double_rate(const DeviceInfo& gpu);

}  // namespace gtune
