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

/// A Gaussian process on the normal scores of the times' ranks. Ranks keep a few very slow configurations
/// from flattening the differences among the fast ones.
class RankModel {
 public:
  explicit RankModel(std::span<const Config> points);

  /// Adds a point that will be measured. This lowers the uncertainty of similar points even before its time
  /// is known.
  void add(std::size_t point);

  /// Returns each point's expected improvement, given the times of the first points that were added. The time
  /// of a failure is infinite.
  [[nodiscard]] std::vector<float> promise(std::span<const double> times_us) const;

 private:
  Similarity similarity_;
  std::vector<std::size_t> points_;
  std::vector<float> pivots_;
  /// The Cholesky factor of the added points' covariance, extended to all points. Each row here is a column
  /// of the factor.
  std::vector<std::vector<float>> rows_;
  std::vector<float> variances_;
};

}  // namespace gtune
