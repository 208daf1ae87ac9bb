// The baselines for c = a + b, in u8 and f32.
#pragma once

#include "tests/export/add/plan.hpp"

namespace exported {

void add_by_plain_kernel(Pixel pixel, Inputs in, void* out, unsigned count, cudaStream_t stream);
/// On one core.
void add_by_plain_loop(Pixel pixel, Inputs in, void* out, unsigned count);

}  // namespace exported
