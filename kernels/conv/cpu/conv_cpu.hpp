#pragma once

#include "kernels/common/cpu_version.hpp"
#include "kernels/conv/problem.hpp"

namespace gtune::conv {

struct CpuConfig {
  int threads = 1;
  int band_rows = 32;    ///< The fewest rows that are worth a thread.
  bool factored = true;  ///< Whether a separable filter takes two passes.
};

/// A threaded, vectorised convolution whose result equals ordered_reference bit for bit. Throws
/// std::invalid_argument for a size or setting out of range.
CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config,
                   InstructionSet instructions = usable_instruction_sets().back());

/// The definition: sums in f64, rounded once to the pixel's type.
void reference(const Problem& problem, std::int64_t images, const std::byte* in, std::byte* out);

/// Matches the CPU version, and every kernel except the FFT, bit for bit. Each sum starts at 0 and adds its
/// taps by fused multiply-adds in f32 (f64 for f64), in the order in which their pixels lie in memory. With
/// `factored`, a separable filter runs along the rows first, and then down the columns of those unrounded
/// sums.
void ordered_reference(const Problem& problem, bool factored, std::int64_t images, const std::byte* in,
                       std::byte* out);

}  // namespace gtune::conv
