#pragma once

#include "tuner/search/rank_model.hpp"
#include "tuner/search/strategy.hpp"

namespace gtune {

struct SearchPlan {
  Strategy strategy = Strategy::kAuto;
  Budget budget;
  std::uint64_t seed = 0;
  /// How many configurations a guided search may propose before their times are known, so that compilers can
  /// work ahead.
  std::size_t ahead = 1;
  /// A guided search begins with the valid ones among these configurations.
  std::vector<Config> starts;
};

/// For a GPU. Each proposal made before earlier times are known keeps one more compiler busy, but is less
/// well informed, which harms a small budget more than a large one.
std::size_t proposals_ahead(const Budget& budget);

/// Chooses which configurations to measure. It proposes none twice. The same plan and times give the same
/// proposals, in whatever order the times are reported.
class Search {
 public:
  Search(std::vector<Config> valid, const SearchPlan& plan);

  /// The maximum number of proposals.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Null if the search is done, or needs the result of an earlier proposal first. The configuration is valid
  /// for the lifetime of the search.
  const Config* propose();
  /// A failure has no time.
  void report(const Config* proposal, std::optional<double> time_us);

 private:
  [[nodiscard]] std::size_t most_promising(std::size_t known) const;
  void order_the_rest(std::size_t known);
  [[nodiscard]] std::vector<float> promises(std::size_t known) const;

  std::vector<Config> points_;
  std::size_t size_;
  std::size_t ahead_;
  std::size_t unguided_ = 0;  ///< This many points are proposed in their given order, without the model.
  std::optional<RankModel> model_;
  /// The order of the proposals, including future ones once their order is fixed.
  std::vector<std::size_t> order_;
  std::size_t proposed_ = 0;
  std::vector<bool> is_taken_;
  std::vector<std::optional<double>> times_us_;  ///< For each point; infinite for a failure.
};

}  // namespace gtune
