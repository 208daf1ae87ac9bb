#include "tuner/sweep/size_rule.hpp"

#include <gmock/gmock.h>

#include <random>

namespace gtune {
namespace {

using Sizes = std::vector<std::pair<std::int64_t, std::int64_t>>;

SizeRule rule_from(const Sizes& passed, const Sizes& failed) {
  const Config kernel{{"TILE", 4}};
  std::vector<SizeCheck> checks{{{{"TILE", 8}}, {"k", {64, 1}}, false}};
  for (const auto& [width, height] : passed) checks.push_back({kernel, {"k", {width, height}}, true});
  for (const auto& [width, height] : failed) checks.push_back({kernel, {"k", {width, height}}, false});
  return {checks, kernel, Workload{}.precision};
}

TEST(SizeRule, WithNoFailureOfItsOwnItAdmitsEverySize) {
  EXPECT_TRUE(rule_from({{128, 1}}, {}).admits({"k", {64, 1}}));
}

TEST(SizeRule, KeepsWhatThePassesShareAndAFailureLacks) {
  EXPECT_EQ(rule_from({{4096, 7}, {4092, 9}, {68, 5}}, {{4095, 7}}).text(), "width is a multiple of 4");
  EXPECT_EQ(rule_from({{64, 64}, {33, 33}}, {{64, 33}}).text(), "width equals height");
  EXPECT_EQ(rule_from({{1024, 1}, {333, 1}}, {{2049, 1}}).text(), "width is at most 1024");
}

TEST(SizeRule, AdmitsEveryPassAndNoFailure) {
  std::mt19937 random{7};
  for (int round = 0; round < 500; ++round) {
    std::set<Sizes::value_type> sizes;
    while (sizes.size() < 6) sizes.emplace(1 + random() % 12, 1 + random() % 4);
    Sizes passed;
    Sizes failed;
    for (const auto& size : sizes) (random() % 2 == 0 ? passed : failed).push_back(size);
    const SizeRule rule = rule_from(passed, failed);
    for (const auto& [width, height] : passed) EXPECT_TRUE(rule.admits({"k", {width, height}}));
    for (const auto& [width, height] : failed) EXPECT_FALSE(rule.admits({"k", {width, height}}));
  }
}

}  // namespace
}  // namespace gtune
