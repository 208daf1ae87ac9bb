#include "tuner/search/search.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <deque>
#include <random>
#include <set>

namespace gtune {
namespace {

using namespace testing;

using Times = std::function<std::optional<double>(const Config&)>;

/// Every combination of `sides` values of a, b and c.
std::vector<Config> cube(int sides) {
  std::vector<Config> points;
  for (int i = 0; i < sides * sides * sides; ++i)
    points.push_back({{"a", i % sides}, {"b", i / sides % sides}, {"c", i / sides / sides}});
  return points;
}

/// Fastest at 7, 3, 9, beside a cliff of failures.
std::optional<double> bowl(const Config& config) {
  const auto gap = [&](const char* parameter, int best) {
    return std::abs(static_cast<double>(integer_or(config, parameter, 0) - best));
  };
  if (integer_or(config, "a", 0) > 8) return std::nullopt;
  return 10 * (1 + gap("a", 7)) * (2 + gap("b", 3)) + gap("c", 9);
}

/// Holds back its answers, and gives them in a random order.
std::vector<Config> proposals_of(const std::vector<Config>& space, const SearchPlan& plan,
                                 const Times& times = bowl, unsigned shuffling = 0) {
  std::mt19937 random{shuffling};
  Search search{space, plan};
  std::vector<Config> proposals;
  std::vector<const Config*> waiting;
  while (true) {
    while (const Config* proposal = search.propose()) proposals.push_back(*waiting.emplace_back(proposal));
    if (waiting.empty()) return proposals;
    std::swap(waiting[random() % waiting.size()], waiting.back());
    search.report(waiting.back(), times(*waiting.back()));
    waiting.pop_back();
  }
}

TEST(Search, SpendsItsBudgetOnDistinctValidPointsWhateverTheSpace) {
  std::mt19937 random{3};
  for (int round = 0; round < 150; ++round) {
    std::vector<Config> space = cube(static_cast<int>(random() % 5));
    std::erase_if(space, [&](const Config&) { return random() % 3 == 0; });
    for (Config& config : space) {
      if (round % 2 == 0) config["variant"] = std::to_string(random() % 12) + "th";
    }
    const SearchPlan plan{every<Strategy>().at(random() % 3),
                          {1 + random() % 40},
                          random(),
                          1 + random() % 16,
                          {{{"a", 99}}, {{"a", 0}, {"b", 0}, {"c", 0}}}};
    const bool all_fail = random() % 4 == 0;
    const std::vector<Config> proposals = proposals_of(
        space, plan, [&](const Config& config) { return all_fail ? std::nullopt : bowl(config); });
    const std::set<Config> distinct{proposals.begin(), proposals.end()};
    ASSERT_EQ(std::ssize(proposals), std::min(plan.budget.configs.value(), std::ssize(space)));
    ASSERT_EQ(distinct.size(), proposals.size());
    ASSERT_TRUE(std::ranges::includes(std::set<Config>{space.begin(), space.end()}, distinct));
  }
}

TEST(Search, ProposesTheSameInWhateverOrderTheTimesCome) {
  SearchPlan plan{.budget = {60}, .seed = 1, .ahead = 6};
  const std::vector<Config> first = proposals_of(cube(12), plan);
  EXPECT_EQ(proposals_of(cube(12), plan, bowl, 1), first);
  plan.seed = 2;
  EXPECT_NE(proposals_of(cube(12), plan), first);
}

TEST(Search, FindsAnOptimumThatChanceWouldMiss) {
  const Config optimum{{"a", 7}, {"b", 3}, {"c", 9}};
  std::map<Strategy, std::ptrdiff_t> found;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    for (const Strategy strategy : {Strategy::kAuto, Strategy::kRandom})
      found[strategy] += std::ranges::count(proposals_of(cube(12), {strategy, {100}, seed, 4}), optimum);
  }
  EXPECT_GE(found[Strategy::kAuto], 9);
  EXPECT_LE(found[Strategy::kRandom], 3);
}

TEST(Search, KeepsAsManyProposalsWaitingAsItMay) {
  Search search{cube(12), {.budget = {100}, .ahead = 8}};
  std::deque<const Config*> waiting;
  for (int step = 0; step < 50; ++step) {
    while (const Config* proposal = search.propose()) waiting.push_back(proposal);
    if (step > 10) {
      EXPECT_THAT(waiting, SizeIs(8));
    }
    search.report(waiting.front(), bowl(*waiting.front()));
    waiting.pop_front();
  }
}

TEST(Search, BeginsWithTheStartsThatAreValid) {
  const Config start{{"a", 5}, {"b", 5}, {"c", 5}};
  EXPECT_THAT(proposals_of(cube(12), {.budget = {1}, .starts = {{{"a", 500}}, start}}), ElementsAre(start));
}

TEST(Search, WithTimeEnoughGoesOnPastItsModelToEveryPoint) {
  const std::vector<Config> space = cube(9);
  const std::vector<Config> proposals = proposals_of(space, {.budget = {.seconds = 60}, .ahead = 8});
  EXPECT_THAT(proposals, SizeIs(space.size()));
  EXPECT_EQ(std::set<Config>(proposals.begin(), proposals.end()),
            std::set<Config>(space.begin(), space.end()));
}

}  // namespace
}  // namespace gtune
