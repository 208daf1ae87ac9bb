#pragma once

#include <algorithm>

#include "kernels/common/cpu_version.hpp"
#include "kernels/histogram/problem.hpp"

namespace gtune::histogram {

struct CpuConfig {
  int threads = 1;
  /// The tables of each thread: 1, 2, 4 or 8. Neighbouring pixels are often equal, so with one table each
  /// increment would wait for the previous store.
  int tables = 8;
};

/// The definition, for one image.
inline void reference(const std::uint8_t* image, std::int64_t pixels, std::uint32_t* counts) {
  std::fill_n(counts, kBins, 0);
  for (std::int64_t i = 0; i < pixels; ++i) ++counts[image[i]];
}

/// Writes 256 counts for each image.
void count_on_cpu(const CpuConfig& config, const std::uint8_t* in, std::int64_t pixels, std::int64_t images,
                  std::uint32_t* counts);

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config);

}  // namespace gtune::histogram
