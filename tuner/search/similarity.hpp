#pragma once

#include <span>
#include <vector>

#include "db/records/workload.hpp"

namespace gtune {

/// How alike the times of two configurations are expected to be: 1 for equal ones, and less with each
/// parameter in which they differ.
class Similarity {
 public:
  explicit Similarity(std::span<const Config> points);

  [[nodiscard]] std::size_t size() const { return size_; }
  /// The similarity of one point to every point.
  [[nodiscard]] std::vector<float> to_all(std::size_t point) const;

 private:
  struct Level {
    float place = 0;  ///< Its rank among the parameter's numbers, from 0 to 1.
    bool is_number = false;
    bool is_power_of_two = false;
  };

  struct Dimension {
    std::vector<Level> levels;
    std::vector<std::uint32_t> level_of;  ///< For each point.
  };

  static float distance(const Level& a, const Level& b);

  std::size_t size_;
  std::vector<Dimension> dimensions_;  ///< One for each parameter that varies.
};

}  // namespace gtune
