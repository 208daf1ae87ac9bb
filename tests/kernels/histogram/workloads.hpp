#pragma once

#include <cstring>

#include "kernels/dataset.hpp"
#include "kernels/histogram/family.hpp"
#include "kernels/histogram/problem.hpp"
#include "tests/kernels/harness/run_job.hpp"

namespace gtune::histogram {

inline Workload workload_of(std::int64_t width, std::int64_t height, std::int64_t batch = 1) {
  return {"histogram", {width, height}, ElementType::kU8, batch, {{"data", "photo"}}};
}

inline harness::Batch images_of(Content content, const Workload& workload) {
  return inputs_of(family().signature(workload), pattern_of(content, workload), workload.batch, 1);
}

inline std::vector<std::uint32_t> as_counts(const harness::Batch& outputs) {
  std::vector<std::uint32_t> counts(outputs[0].size() / sizeof(std::uint32_t));
  std::memcpy(counts.data(), outputs[0].data(), outputs[0].size());
  return counts;
}

/// Two images of 3x2, with their counts written out.
struct KnownCase {
  KnownCase() {
    for (const int pixel : {0, 255, 7, 7, 0, 7, 128, 128, 128, 128, 128, 128})
      inputs[0].push_back(static_cast<std::byte>(pixel));
    counts[0] = 2;
    counts[7] = 3;
    counts[255] = 1;
    counts[kBins + 128] = 6;
  }

  Workload workload = workload_of(3, 2, 2);
  harness::Batch inputs{1};
  std::vector<std::uint32_t> counts = std::vector<std::uint32_t>(std::size_t{2} * kBins);
};

}  // namespace gtune::histogram
