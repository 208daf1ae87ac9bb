#pragma once

#include "kernels/common/cpu_version.hpp"
#include "kernels/smooth/problem.hpp"

namespace gtune::smooth {

/// Every value from 1 up is valid for every problem.
struct CpuConfig {
  int threads = 1;
  int depth = 10;       ///< Rounds fused per pass. Deeper moves less memory but recomputes a wider halo.
  int band_rows = 256;  ///< Most rows per piece of work. Taller recomputes less but balances threads worse.
};

/// Threaded, vectorised, cache-blocked smoothing. Matches `reference` exactly for u8 and f16, and to
/// within (4 + rounds) * 2^-23 of the largest input for f32 and (4 + rounds) * 2^-52 for f64.
/// Throws std::invalid_argument for a size or setting out of range.
CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config);

/// The definition of smoothing, which every other version is checked against: one round at a time, in
/// doubles.
///
/// With `sum` a pixel plus its four neighbours, wrapping at the edges, a round gives:
///   kU8        (sum + 2) / 5, rounded down
///   kMatlabU8  (min(sum, 255) + 2) / 5, rounded down
///   kF64       sum / 5
///   kF32       the same, rounded to f32 only after the last round
///   kF16       h(s * HI + h(s * LO)) with s = h(h(h(left + up) + centre) + h(right + down)), where h rounds
///              to half, and HI and LO are in problem.hpp. Other versions match this bit for bit.
/// Where that overflows, the round takes an eighth of each of the five pixels, and eight times their mean.
///
/// `in` and `out` hold `batch` images each. Needs 16 bytes of working memory per pixel of one image.
void reference(const Problem& problem, std::int64_t batch, const std::byte* in, std::byte* out);

}  // namespace gtune::smooth
