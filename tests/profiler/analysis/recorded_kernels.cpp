#include "tests/profiler/analysis/recorded_kernels.hpp"

#include <fstream>

#include "db/records/json_support.hpp"

namespace gtune {

DeviceInfo h100() {
  return {.kind = DeviceKind::kGpu,
          .name = "H100",
          .processors = 132,
          .compute_capability = 90,
          .l2_bytes = 50 << 20};
}

Peaks h100_peaks() { return {{peak::kMemory, 3049}, {peak::kRead, 3178}, {peak::kL2, 6897}}; }

const std::map<std::string, KernelFacts>& recorded_kernels() {
  static const auto kKernels = [] {
    const Json file = Json::parse(std::ifstream{GTUNE_RECORDED_TRACES "/kernel_counters.json"});
    std::map<std::string, KernelFacts> kernels;
    for (const Json& entry : file.at("kernels")) {
      KernelFacts kernel{.name = entry.at("label"),
                         .time_us = entry.at("time_us"),
                         .launch = LaunchShape{.grid = entry.at("grid"),
                                               .block = entry.at("block"),
                                               .registers = entry.at("registers"),
                                               .shared_bytes = entry.at("shared_bytes")}};
      for (std::size_t i = 0; i < file.at("metrics").size(); ++i) {
        if (const Json& value = entry.at("values").at(i); !value.is_null())
          kernel.counters[file.at("metrics")[i]] = value;
      }
      kernels[kernel.name] = kernel;
    }
    return kernels;
  }();
  return kKernels;
}

std::vector<FindingId> ids_on_h100(const KernelFacts& kernel) {
  std::vector<FindingId> ids;
  for (const Finding& finding : kernel_findings(kernel, h100(), h100_peaks())) ids.push_back(finding.id);
  return ids;
}

}  // namespace gtune
