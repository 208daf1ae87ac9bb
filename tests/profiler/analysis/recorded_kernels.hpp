// Kernels whose counters were recorded on an H100. The file names its origin.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "profiler/analysis/kernel_findings.hpp"

namespace gtune {

DeviceInfo h100();
Peaks h100_peaks();

/// By label.
const std::map<std::string, KernelFacts>& recorded_kernels();

/// The ids of the findings on an H100, in order.
std::vector<FindingId> ids_on_h100(const KernelFacts& kernel);

}  // namespace gtune
