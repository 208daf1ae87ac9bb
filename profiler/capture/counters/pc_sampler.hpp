#pragma once

#include <cuda.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "profiler/capture/code/machine_code.hpp"

namespace gtune {

/// Samples the warps' program counters in a CUDA context. It needs the same rights as hardware counters do,
/// and no CounterReader may hold those while it exists. A use takes 0.1 s on an H100. Everything throws
/// CountersUnavailable.
///
/// CUPTI 13.0 attributes samples only to kernels that were loaded while some sampler existed, or before the
/// first sampler if no CounterReader came earlier. NVIDIA's own libraries get no samples.
class PcSampler {
 public:
  /// Null stands for the current context.
  explicit PcSampler(CUcontext context = nullptr);
  ~PcSampler();

  /// Call once, when the GPU is idle. The time that its work will take sets the rate.
  void start(double expected_us);
  /// Call once, when the GPU is idle again.
  [[nodiscard]] std::vector<PcSamples> finish();

  /// What the samples of this cubin's functions have as their `cubin`.
  [[nodiscard]] static std::uint64_t checksum_of(std::string_view cubin);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gtune
