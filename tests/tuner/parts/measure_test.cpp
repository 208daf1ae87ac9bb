// Sampling, and the least time that a GPU allows.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "profiler/analysis/roofline.hpp"
#include "tuner/measure/sampling.hpp"

namespace gtune {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Optional;
using testing::SizeIs;

TEST(Sampling, TheIntervalIsTheSignTestsOrderStatistics) {
  // The largest k with P(Binomial(n, 1/2) < k) <= 2.5%, and 1 where there is none.
  const std::map<int, int> ranks{{1, 1},  {2, 1},  {5, 1},  {8, 1},   {9, 2},   {11, 2},
                                 {12, 3}, {15, 4}, {20, 6}, {41, 14}, {100, 40}};
  for (const auto& [count, rank] : ranks) {
    std::vector<double> samples(count);
    std::iota(samples.begin(), samples.end(), 1);
    std::ranges::shuffle(samples, std::mt19937{static_cast<unsigned>(count)});

    const Timing timing = summarise(samples);

    EXPECT_THAT((std::array{timing.low_us, timing.median_us, timing.high_us}),
                ElementsAre(rank, (count + 1) / 2.0, count + 1 - rank));
    EXPECT_EQ(timing.samples_us, samples);
  }
}

constexpr Sampling kPatient{.min_samples = 4, .max_samples = 20, .steady_within = 0.01, .budget_us = 1e9};

/// Gives these times over and over.
Timer cycle(const std::vector<double>& times_us, std::int64_t calls = 1) {
  return {calls, [times_us, next = std::size_t{0}]() mutable { return times_us[next++ % times_us.size()]; }};
}

auto stops(Stop stop, std::size_t samples) {
  return ElementsAre(
      AllOf(testing::Field(&Timing::stop, stop), testing::Field(&Timing::samples_us, SizeIs(samples))));
}

TEST(Sampling, ASteadyTimeStopsAtTheFewestSamples) {
  EXPECT_THAT(sample_in_turn({cycle({100, 100.5})}, kPatient), stops(Stop::kSteady, 4));
}

TEST(Sampling, OneHiccupOnlyCostsMoreSamples) {
  std::vector<double> times_us(20, 100);
  times_us[1] = 900;

  const std::vector<Timing> timings = sample_in_turn({cycle(times_us)}, kPatient);

  EXPECT_THAT(timings, stops(Stop::kSteady, 9));
  EXPECT_EQ(timings.at(0).high_us, 100);
}

TEST(Sampling, ANoisyTimeIsCappedByCountOrByBudget) {
  EXPECT_THAT(sample_in_turn({cycle({90, 110})}, kPatient), stops(Stop::kCapped, 20));

  Sampling hurried = kPatient;
  hurried.budget_us = 6000;
  EXPECT_THAT(sample_in_turn({cycle({90, 110}, 10)}, hurried), stops(Stop::kCapped, 6));
}

TEST(Sampling, ACallOfAMinuteIsTakenOnce) {
  EXPECT_THAT(sample_in_turn({cycle({60e6})}, kPatient), stops(Stop::kCapped, 1));
}

TEST(Sampling, AClearLoserIsDroppedAndAContenderWithASlowStartIsNot) {
  Sampling racing = kPatient;
  racing.leader_us = 100;

  EXPECT_THAT(sample_in_turn({cycle({100'000})}, racing), stops(Stop::kDropped, 1));
  EXPECT_EQ(sample_in_turn({cycle({180})}, racing).at(0).stop, Stop::kDropped);
  EXPECT_NE(sample_in_turn({cycle({180, 99, 99, 99})}, racing).at(0).stop, Stop::kDropped);
}

TEST(Sampling, RivalsTakeTurnsSoThatDriftMeetsThemAlike) {
  std::string order;
  const auto drifting = [&](char label, double time_us) {
    return Timer{1, [&order, label, time_us] {
                   return time_us * (2 - 0.02 * static_cast<double>((order += label).size()));
                 }};
  };

  const std::vector<Timing> timings = sample_in_turn({drifting('a', 100), drifting('b', 105)}, kPatient);

  EXPECT_THAT(order, testing::MatchesRegex("(ab){20}"));
  EXPECT_LT(timings.at(0).median_us, timings.at(1).median_us);
}

TEST(Sampling, ShortCallsAreRepeatedToFillASample) {
  EXPECT_EQ(calls_per_sample({.sample_us = 300}, 2), 150);
  EXPECT_EQ(calls_per_sample({.sample_us = 300}, 5000), 1);
  EXPECT_LE(calls_per_sample({.sample_us = 300}, 0), 3000);
}

TEST(Sampling, OnlyResultsThatPassedGetATime) {
  std::vector<Measurement> results{{Status::kWrongResult}, {}, {Status::kInvalid}, {}};

  time_survivors({cycle({10}), cycle({20})}, kPatient, results);

  EXPECT_THAT(results[0].timing.samples_us, SizeIs(0));
  EXPECT_EQ(results[1].timing.median_us, 10);
  EXPECT_EQ(results[3].timing.median_us, 20);
}

std::optional<RooflineBound> bound_for(const Work& work, const char* memory = "device",
                                       Cache cache = Cache::kWarm) {
  const Peaks peaks{{peak::kMemory, 1000}, {peak::kL2, 4000},
                    {peak::kUpload, 50},   {peak::kDownload, 40},
                    {peak::kBothWays, 64}, {peak::arithmetic(ElementType::kF32), 10'000}};
  return roofline_bound_of({.config = {{"memory", memory}}, .cache = cache, .work = work},
                           {.l2_bytes = 10'000'000}, peaks);
}

auto is_bound(double time_us, const char* resource) {
  return Optional(FieldsAre(DoubleEq(time_us), resource));
}

TEST(RooflineBound, OnTheGpuItIsTheSlowestOfL2MemoryAndArithmetic) {
  EXPECT_THAT(bound_for({4'000'000, 4'000'000}), is_bound(2, "L2"));
  EXPECT_THAT(bound_for({40'000'000, 40'000'000}), is_bound(70, "memory"));
  EXPECT_THAT(bound_for({4'000'000, 4'000'000, 50'000'000}), is_bound(5, "arithmetic"));
}

TEST(RooflineBound, AColdCacheMustFetchTheInput) {
  EXPECT_THAT(bound_for({4'000'000, 4'000'000}, "device", Cache::kCold), is_bound(4, "memory"));
}

TEST(RooflineBound, FromTheHostItIsTheBusiestDirectionOfTheLink) {
  EXPECT_THAT(bound_for({4'000'000, 8}, "pinned"), is_bound(80, "interconnect"));
  EXPECT_THAT(bound_for({8, 4'000'000}, "mapped"), is_bound(100, "interconnect"));
  EXPECT_THAT(bound_for({4'000'000, 4'000'000}, "pageable"), is_bound(125, "interconnect"));
}

TEST(RooflineBound, ADeviceWithoutLimitsHasNone) {
  EXPECT_FALSE(roofline_bound_of({.config = {{"memory", "pageable"}}, .work = {1, 1, 1}}, {}, {}));
}

}  // namespace
}  // namespace gtune
