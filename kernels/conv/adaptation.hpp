#pragma once

#include "kernels/adaptation.hpp"

namespace gtune::conv {

/// Transposes the filter if needed, so that it lies along a signal: an image of one row or one column.
Adaptation adapted(const Workload& workload, const DataTraits& data);

}  // namespace gtune::conv
