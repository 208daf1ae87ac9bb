#pragma once

#include <cstdint>

namespace gtune::histogram {

struct CpuConfig {
  int threads = 1;
  /// The tables of each thread: 1, 2, 4 or 8. Neighbouring pixels are often equal, so with one table each
  /// increment would wait for the previous store.
  int tables = 8;
};

/// Writes 256 counts for each image.
void count_on_cpu(const CpuConfig& config, const std::uint8_t* in, std::int64_t pixels, std::int64_t images,
                  std::uint32_t* counts);

}  // namespace gtune::histogram
