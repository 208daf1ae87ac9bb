#pragma once

#include "kernels/family.hpp"
#include "kernels/histogram/content.hpp"

namespace gtune::histogram {

const Family& family();
const Interface& interface();

/// Synthetic images of the workload's size, each unlike the one before.
Pattern pattern_of(Content content, const Workload& workload);

/// Throws InputError for an image whose counts might not fit.
void require_countable(const Workload& workload);

}  // namespace gtune::histogram
