#pragma once

#include <cstdint>
#include <vector>

#include "profiler/analysis/call/round_trips.hpp"

namespace gtune {

/// What a moment is attributed to. If several things happen on the GPU at once, the first in this list gets
/// the time.
enum class Cause : std::uint8_t {
  kCompute,
  kConversion,      ///< A kernel that only changes the data's type or layout.
  kPaging,          ///< Faults on managed memory, and the migrations that they bring.
  kFaultingKernel,  ///< What is left of a kernel between its faults.
  kRoundTrip,       ///< A download, and the upload that sends the same data back.
  kPageable,
  kSmallCopy,
  kTransfer,    ///< Any other transfer: a large copy of pinned memory, or a prefetch.
  kSync,        ///< The download of a few numbers, and the idleness that follows any wait.
  kAllocation,  ///< From here on, the causes explain why the GPU is idle.
  kLaunch,
  kHost,
  kUnexplained,
};

inline constexpr auto kCauses = static_cast<std::size_t>(Cause::kUnexplained) + 1;

constexpr Cause cause_of_copy(std::int64_t bytes, bool pageable) {
  if (bytes <= kSmallCopyBytes) return Cause::kSmallCopy;
  return pageable ? Cause::kPageable : Cause::kTransfer;
}

[[nodiscard]] bool is_conversion(std::string_view kernel);
/// cuDNN runs these around a convolution whose channels do not come last.
[[nodiscard]] bool changes_image_layout(std::string_view kernel);

/// The cause of each event that keeps a GPU busy, and of each call that copies. All others are unexplained.
[[nodiscard]] std::vector<Cause> causes_of(const LinkedTrace& trace, const std::vector<RoundTrip>& trips);

}  // namespace gtune
