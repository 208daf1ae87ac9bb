#include "kernels/space.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "common/errors.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::Pair;

Space two_variants() {
  const auto area = [](const Config& config) { return value_of(config, "x") * value_of(config, "y"); };
  return {{"tiled",
           "",
           {{"x", "", {1, 2, 4}}, {"y", "", {1, 4}}},
           {{"fits", [=](const Config& config) { return area(config) <= 8; }},
            {"is small", [](const Config& config) { return value_of(config, "x") < 4; }, {"x"}}}},
          {"bare"}};
}

std::vector<std::string> labels(const Enumeration& enumeration) {
  std::vector<std::string> texts;
  for (const Config& config : enumeration.valid) texts.push_back(to_text(config));
  return texts;
}

Integers first_integers(std::size_t count) {
  Integers values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST(Space, ListsEachValidPointOnceWithOnlyItsVariantsParameters) {
  const Enumeration all = enumerate(two_variants(), {});
  EXPECT_EQ(all.total, 7);
  EXPECT_THAT(labels(all), ElementsAre("variant=tiled x=1 y=1", "variant=tiled x=1 y=4",
                                       "variant=tiled x=2 y=1", "variant=tiled x=2 y=4", "variant=bare"));
}

TEST(Space, LeavesOutAParameterThatDoesNotApplyEvenIfItIsSet) {
  const Space space{{"tiled", "", {{"x", "", {1, 2}}, {"y", "", {}}}}};
  EXPECT_THAT(labels(enumerate(space, {{}, {{"y", {3, 4}}}})),
              ElementsAre("variant=tiled x=1", "variant=tiled x=2"));
}

TEST(Space, BlamesARejectionOnTheFirstConstraintThatFails) {
  EXPECT_THAT(enumerate(two_variants(), {}).rejected,
              ElementsAre(Pair("tiled: fits", 1), Pair("tiled: is small", 1)));
}

TEST(Space, NamingAVariantLeavesOutTheOthers) {
  const Enumeration bare = enumerate(two_variants(), {.variants = {"bare"}});
  EXPECT_EQ(bare.total, 1);
  EXPECT_THAT(labels(bare), ElementsAre("variant=bare"));
}

TEST(Space, SettingAParameterWaivesItsPreferencesButNoRequirement) {
  const Enumeration wide = enumerate(two_variants(), {.parameters = {{"x", {8}}}});
  EXPECT_THAT(labels(wide), ElementsAre("variant=tiled x=8 y=1", "variant=bare"));
  EXPECT_THAT(wide.rejected, ElementsAre(Pair("tiled: fits", 1)));
}

TEST(Space, SettingAnotherParameterWaivesNothing) {
  EXPECT_THAT(enumerate(two_variants(), {.parameters = {{"y", {2}}}}).rejected,
              ElementsAre(Pair("tiled: is small", 1)));
}

TEST(Space, TheLimitCountsThePointsOfAllVariants) {
  Overrides at_limit{{"tiled"}, {{"x", first_integers(1000)}, {"y", first_integers(kMaxSpacePoints / 1000)}}};
  EXPECT_EQ(enumerate(two_variants(), at_limit).total, kMaxSpacePoints);

  Space bare_first = two_variants();
  std::swap(bare_first[0], bare_first[1]);
  at_limit.variants.clear();
  EXPECT_THROW(enumerate(bare_first, at_limit), InputError);
}

TEST(Space, RefusesASpaceWhoseSizeWouldOverflow) {
  const Parameter huge{"x", "", first_integers(1 << 16)};
  EXPECT_THROW(enumerate({{"vast", "", {huge, huge, huge, huge}}}, {}), InputError);
}

}  // namespace
}  // namespace gtune
