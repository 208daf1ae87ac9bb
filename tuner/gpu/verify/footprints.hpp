// Finds how much of each buffer the reference of a user's kernel uses.
#pragma once

#include "tuner/gpu/verify/right_answer.hpp"

namespace gtune {

/// Returns the large buffers of which at most the first half affects the result: inputs whose remaining
/// elements can be replaced with no effect, and in-out buffers whose remaining elements never change.
/// `answer` is for one item.
std::vector<Footprint> footprints_of(const RightAnswer& answer, const RightAnswer::RunReference& run,
                                     GpuArrays& arrays, bool with_fixed_integers);

}  // namespace gtune
