#pragma once

#include "tests/benchmarks/timing.hpp"
#include "tests/export/reduce/plan.hpp"

namespace exported {

/// DeviceReduce for one f32 image, and DeviceSegmentedReduce for the sums of a batch. Offsets and temporary
/// memory are made once, outside the call.
Enqueue cub_reduction(const Reduction& reduction, const float* in, float* out);

/// The same for segments of one size, which CUB has from 3.1 on. Empty if it does not.
Enqueue cub_fixed_size_sums(const Reduction& reduction, const float* in, float* out);

}  // namespace exported
