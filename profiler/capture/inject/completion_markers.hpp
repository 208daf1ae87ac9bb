#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

namespace gtune {

/// CUPTI has no record of kernels and graphs that are launched on the GPU, but the next work in the stream
/// waits for them. So a launch that may have such children is followed by a fill of four bytes of the
/// tracer's own, whose record tells when they ended. Thread-safe.
class CompletionMarkers {
 public:
  /// Call on the launching thread, right after the launch. `context` is CUPTI's number for its context.
  void enqueue(std::uint32_t context, CUstream stream, std::uint32_t correlation);

  /// The correlation of the launch that a fill with this value marks; absent for a fill of the program's.
  [[nodiscard]] std::optional<std::uint32_t> launch_marked_by(std::uint32_t fill_value);

 private:
  std::mutex mutex_;                                ///< Guards the members below.
  std::map<std::uint32_t, CUdeviceptr> words_;      ///< By context, which frees its word when it ends.
  std::vector<std::uint32_t> marked_correlations_;  ///< A ring, by correlation.
};

}  // namespace gtune
