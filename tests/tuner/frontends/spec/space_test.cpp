#include "tests/tuner/frontends/spec/small_spec.hpp"

#include <random>
#include <set>

#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {
namespace {

constexpr DeviceKind kGpu = DeviceKind::kGpu;

Enumeration space_of(const SpecFamily& family, const Listing& listing) {
  return family.configurations(first_workload(family.spec()), {kGpu}, {}, listing);
}

std::string twelve_parameters() {
  std::string text;
  for (const char name : std::string_view{"abcdefghjklm"})
    text += std::string{"parameters."} + name + " = 'range(10)'\n";
  return text;
}

TEST(SpecSpace, IsWhatTryingEveryPointGives) {
  std::mt19937 random{1};
  const auto name = [&] { return std::string(1, static_cast<char>('a' + random() % 5)); };
  for (int round = 0; round < 100; ++round) {
    std::string text;
    for (const char letter : std::string_view{"cadeb"})
      text += std::string{"parameters."} + letter + " = 'range(" + std::to_string(1 + random() % 4) + ")'\n";
    for (unsigned rule = random() % 4; rule-- > 0;) {
      const std::array tests{name() + " + " + name() + " <= " + name() + " + 1",
                             name() + " % " + name() + " == 0", name() + " != 1",
                             "width > " + std::to_string(random() % 7)};
      text += "constraints.r" + std::to_string(rule) + " = '" + tests.at(random() % tests.size()) + "'\n";
    }
    const SpecFamily family{small_spec(text)};
    const Enumeration plain = gtune::enumerate(family.space(first_workload(family.spec()), {kGpu}), {});
    const Enumeration quick = space_of(family, {.most = 10'000});
    ASSERT_EQ(quick.valid, plain.valid) << text;
    ASSERT_EQ(quick.total, plain.total);
    ASSERT_EQ(space_of(family, {}).count, plain.count);
    std::int64_t rejected = 0;
    for (const auto& [rule, points] : quick.rejected) rejected += points;
    ASSERT_EQ(rejected, quick.total - quick.count) << text;
  }
}

TEST(SpecSpace, OfATrillionPointsIsCountedExactlyIfItsConstraintsAreApart) {
  const Enumeration space = space_of(
      SpecFamily{small_spec(twelve_parameters() + "constraints = { x = 'a < b', y = 'c + d + e == 1' }")},
      {});
  EXPECT_EQ(space.total, 1'000'000'000'000);
  EXPECT_EQ(space.count, 45 * 3 * 10'000'000LL);
  EXPECT_FALSE(space.is_estimate);
}

TEST(SpecSpace, OfATrillionPointsThatAreAllTiedTogetherIsSampled) {
  const SpecFamily family{
      small_spec(twelve_parameters() +
                 "constraints.sum = '(a + b + c + d + e + f + g + h + j + k + l + m) % 5 == 0 and a < 3'")};
  const Enumeration space = space_of(family, {500, 7});
  EXPECT_TRUE(space.is_estimate);
  EXPECT_NEAR(static_cast<double>(space.count), 6e10, 2e9);
  EXPECT_LE(space.count_low, 60'000'000'000);
  EXPECT_GE(space.count_high, 60'000'000'000);
  EXPECT_EQ(std::set<Config>(space.valid.begin(), space.valid.end()).size(), 500);
  for (const Config& config : space.valid)
    ASSERT_EQ(family.job(first_workload(family.spec()), config).refusal, "");
  EXPECT_EQ(space_of(family, {500, 7}).valid, space.valid);
  EXPECT_NE(space_of(family, {500, 8}).valid, space.valid);
}

TEST(SpecSpace, PastItsLimitIsRefused) {
  std::string text;
  for (const char name : std::string_view{"abcde"})
    text += std::string{"parameters."} + name + " = 'range(10000)'\n";
  EXPECT_THAT(refusal_of([&] { return space_of(SpecFamily{small_spec(text)}, {}); }),
              testing::HasSubstr("more than 10^18"));
}

}  // namespace
}  // namespace gtune::spec
