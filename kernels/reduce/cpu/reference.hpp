#pragma once

#include "kernels/elements.hpp"

namespace gtune::reduce {

/// Pixel by pixel in long double, rounded once at the end.
void reference(const Workload& workload, const std::byte* in, std::byte* out, std::int64_t images);

}  // namespace gtune::reduce
