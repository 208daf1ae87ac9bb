#pragma once

#include "tuner/search/rank_model.hpp"
#include "tuner/search/strategy.hpp"

namespace gtune {

struct SearchPlan {
  Strategy strategy = Strategy::kAuto;
  Budget budget;
  std::uint64_t seed = 0;
  /// How many of a guided search's proposals may await their times, so that compilers can work ahead.
  std::size_t ahead = 1;
  /// A guided search begins with those of these that are valid.
  std::vector<Config> starts;
};

/// For a GPU. Each further proposal that is made blind keeps a compiler busy, and costs a small budget more
/// than a large one.
std::size_t proposals_ahead(const Budget& budget);

/// Chooses which configurations to measure. It proposes none twice, and the same plan and times give the same
/// proposals, in whatever order the times come.
class Search {
 public:
  Search(std::vector<Config> valid, const SearchPlan& plan);

  /// The most that it will propose.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Null if it is done, or must hear of an earlier proposal first. The configuration lasts as long as this
  /// does.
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
  std::size_t unguided_ = 0;  ///< The first points are proposed as they stand.
  std::optional<RankModel> model_;
  std::vector<std::size_t> order_;  ///< Of the proposals, and of those to come once that is settled.
  std::size_t proposed_ = 0;
  std::vector<bool> is_taken_;
  std::vector<std::optional<double>> times_us_;  ///< For each point; infinite for a failure.
};

}  // namespace gtune
