#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "db/records/device.hpp"
#include "db/records/finding.hpp"
#include "db/records/launch.hpp"
#include "profiler/analysis/roofline.hpp"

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

/// What is known about one launch. More is known for a trial than for a profiled program.
struct KernelFacts {
  std::string name;
  double time_us = 0;  ///< Never from the pass that read the counters.
  std::optional<LaunchShape> launch;
  Counters counters;  ///< Empty if there are none.
  std::optional<int> spill_bytes;
  std::optional<RooflineBound> roofline;       ///< For the least work that gives the result.
  std::optional<ElementType> precision;        ///< Of its arithmetic.
  std::optional<std::int64_t> constant_bytes;  ///< What it reads through the constant cache.
  std::optional<double> elements_per_thread;   ///< Of its input.
  KernelCode code;
  bool is_in_library = false;
};

/// These findings name the unit that a kernel waits for. The others name a bottleneck that one parameter can
/// fix.
[[nodiscard]] constexpr bool names_a_unit(FindingId id) {
  return id == FindingId::kMemoryBound || id == FindingId::kComputeBound || id == FindingId::kLatencyBound;
}

/// By its name alone.
[[nodiscard]] bool is_library_kernel(std::string_view name);

/// The kernel-level findings, largest speedup first. Their times are those of one launch. A kernel at its
/// peak gets only `at-limit`. `peaks` may be empty.
[[nodiscard]] std::vector<Finding> kernel_findings(const KernelFacts& kernel, const DeviceInfo& gpu,
                                                   const Peaks& peaks);

/// The ids that these facts cannot decide.
[[nodiscard]] std::vector<FindingId> undecidable(const KernelFacts& kernel);

}  // namespace gtune
