// The rule by which a stored winner is picked for work that it was not tuned on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace gtune::runtime {

// The exported header of a user's kernel holds a copy of this namespace, so the code is C++11 and allocates
// nothing.
namespace nearness {

struct Point {
  const char* gpu;
  int compute_capability;
  const long long* lengths;  // One for each axis.
  long long batch;
};

// Smaller is nearer. The GPU is compared first, then the settings, the size and the batch.
struct Distance {
  double ranks[5];

  bool operator<(const Distance& other) const {
    int rank = 0;
    while (rank < 4 && ranks[rank] == other.ranks[rank]) ++rank;
    return ranks[rank] < other.ranks[rank];
  }
  bool operator==(const Distance& other) const { return !(*this < other) && !(other < *this); }
};

inline double octaves_between(long long a, long long b) {
  return std::fabs(std::log2(static_cast<double>(a) / static_cast<double>(b)));
}

inline Distance distance_between(const Point& tuned, const Point& wanted, int axes, double settings_apart) {
  double size_apart = 0;
  for (int axis = 0; axis < axes; ++axis)
    size_apart += octaves_between(tuned.lengths[axis], wanted.lengths[axis]);
  return {{std::strcmp(tuned.gpu, wanted.gpu) != 0 ? 1.0 : 0.0,
           std::fabs(static_cast<double>(tuned.compute_capability - wanted.compute_capability)),
           settings_apart, size_apart, octaves_between(tuned.batch, wanted.batch)}};
}

}  // namespace nearness

using nearness::Distance;
using nearness::octaves_between;

/// The GPU and the problem size for which a winner was tuned, or on which a plan will run.
struct Situation {
  std::string gpu;
  int compute_capability = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::int64_t batch = 0;
  /// The lengths of the axes after the first two. A missing length is 1.
  std::vector<std::int64_t> further_axes{};
};

inline Distance distance(const Situation& tuned, const Situation& wanted, bool same_settings) {
  const std::size_t axes = 2 + std::max(tuned.further_axes.size(), wanted.further_axes.size());
  const auto lengths_of = [axes](const Situation& situation) {
    std::vector<long long> lengths{situation.width, situation.height};
    lengths.insert(lengths.end(), situation.further_axes.begin(), situation.further_axes.end());
    lengths.resize(axes, 1);
    return lengths;
  };
  return nearness::distance_between(
      {tuned.gpu.c_str(), tuned.compute_capability, lengths_of(tuned).data(), tuned.batch},
      {wanted.gpu.c_str(), wanted.compute_capability, lengths_of(wanted).data(), wanted.batch},
      static_cast<int>(axes), same_settings ? 0 : 1);
}

}  // namespace gtune::runtime
