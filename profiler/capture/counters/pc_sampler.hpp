#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "profiler/capture/code/machine_code.hpp"

namespace gtune {

/// Samples the warps' program counters in the current CUDA context, from its construction until `finish`. It
/// needs the same rights as hardware counters do, and no CounterReader may hold those meanwhile. A use takes
/// 0.1 s on an H100. Everything throws CountersUnavailable.
class PcSampler {
 public:
  /// The GPU must be idle. The time that its work will take sets the rate.
  explicit PcSampler(double expected_us);
  ~PcSampler();

  /// Call once, when the GPU is idle again.
  [[nodiscard]] std::vector<PcSamples> finish();

  /// What the samples of this cubin's functions have as their `cubin`.
  [[nodiscard]] static std::uint64_t checksum_of(std::string_view cubin);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gtune
