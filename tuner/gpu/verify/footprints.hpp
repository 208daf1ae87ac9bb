// Finds out how much of each buffer a user's kernel's reference really uses.
#pragma once

#include "tuner/gpu/verify/right_answer.hpp"

namespace gtune {

/// The large buffers of which at most the first half shows in the result: an input whose other elements can
/// be replaced with no effect, or an in-out buffer whose others never change. `answer` is for one item.
std::vector<Footprint> footprints_of(const RightAnswer& answer, const RightAnswer::RunReference& run,
                                     GpuArrays& arrays, bool with_fixed_integers);

}  // namespace gtune
