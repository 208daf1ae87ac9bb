// The rule by which a stored winner is picked for work that it was not tuned on.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <tuple>

namespace gtune::runtime {

/// Where, and on how much, something was tuned or is to run.
struct Situation {
  std::string gpu;
  int compute_capability = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t batch = 0;
};

inline double octaves_between(std::int64_t a, std::int64_t b) {
  return std::abs(std::log2(static_cast<double>(a) / static_cast<double>(b)));
}

/// Smaller is nearer: the GPU decides first, then the family's settings, the size and the batch.
inline std::tuple<bool, int, bool, double, double> distance(const Situation& tuned, const Situation& wanted,
                                                            bool same_settings) {
  return {tuned.gpu != wanted.gpu, std::abs(tuned.compute_capability - wanted.compute_capability),
          !same_settings,
          octaves_between(tuned.width, wanted.width) + octaves_between(tuned.height, wanted.height),
          octaves_between(tuned.batch, wanted.batch)};
}

}  // namespace gtune::runtime
