#pragma once

#include "kernels/built_in.hpp"
#include "kernels/histogram/problem.hpp"

namespace gtune::histogram {

/// Synthetic images of the workload's size, each unlike the one before.
Pattern pattern_of(Content content, const Workload& workload);

/// Throws InputError for an image whose counts might not fit.
void require_countable(const Workload& workload);

}  // namespace gtune::histogram
