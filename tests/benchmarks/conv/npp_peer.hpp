#pragma once

#include "tests/benchmarks/timing.hpp"
#include "tests/export/conv/plan.hpp"

namespace exported {

/// NPP has no such filter for f64, and may not be installed.
bool npp_can_do(const Shape& shape);

/// NPP's general filter with f32 taps and a replicated border, the only one that it has.
Enqueue npp_filter(const Shape& shape, const void* in, void* out);

/// Its row filter and then its column filter, for a square f32 filter that is symmetric and sums to 1.
Enqueue npp_two_passes(const Shape& shape, const void* in, void* out);

}  // namespace exported
