#pragma once

#include "kernels/conv/problem.hpp"

namespace gtune::conv {

/// The definition: sums in f64, rounded once to the pixel's type.
void reference(const Problem& problem, std::int64_t images, const std::byte* in, std::byte* out);

/// The same to the bit as the kernels and the CPU version, FFT aside. From 0, each sum takes its taps by
/// fused multiply-adds in f32 (f64 for f64), in the order in which their pixels lie in memory. With
/// `factored`, a filter that has factors goes along the rows first, and those sums, unrounded, down the
/// columns.
void ordered_reference(const Problem& problem, bool factored, std::int64_t images, const std::byte* in,
                       std::byte* out);

}  // namespace gtune::conv
