#pragma once

#include "tuner/search/similarity.hpp"

namespace gtune {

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
