#include "profiler/analysis/comparison/comparison.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tests/kernels/devices.hpp"

namespace gtune {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using Samples = std::vector<double>;

template <class Sample>
Samples sorted_series(int count, const Sample& sample) {
  Samples samples;
  for (int i = 0; i < count; ++i) samples.push_back(sample(i));
  std::ranges::sort(samples);
  return samples;
}

const Samples kSeven{10.1, 10.4, 10.6, 11.0, 11.3, 11.9, 12.5};
const Samples kNine{10.8, 11.5, 11.7, 12.2, 12.8, 13.1, 13.6, 14.4, 15.0};

// The figures are from SciPy 1.17's mannwhitneyu: exact, by all permutations where there are ties, and
// asymptotic.
TEST(RankTest, AgreesWithSciPy) {
  EXPECT_NEAR(rank_test(kSeven, kNine), 0.016433566433566436, 1e-14);
  EXPECT_NEAR(rank_test(kNine, kSeven), 0.016433566433566436, 1e-14);
  EXPECT_NEAR(rank_test(Samples{1, 2, 2, 3, 3, 3}, Samples{2, 3, 4, 4, 5, 5, 6}), 0.030303030303030304,
              1e-14);
  EXPECT_NEAR(rank_test(sorted_series(30, [](int i) { return 1 + i; }),
                        sorted_series(30, [](int i) { return 31 + i; })),
              1.691123389214474e-17, 1e-28);
  EXPECT_NEAR(rank_test(sorted_series(50, [](int i) { return 100 + i * 7 % 23; }),
                        sorted_series(70, [](int i) { return 103 + i * 5 % 26; })),
              0.002685046824412022, 1e-12);
}

TEST(RankTest, FindsNothingInEqualOrMissingSamples) {
  EXPECT_EQ(rank_test(Samples(5, 2), Samples(7, 2)), 1);
  EXPECT_EQ(rank_test(Samples(500, 2), Samples(700, 2)), 1);
  EXPECT_EQ(rank_test({}, kNine), 1);
}

// The ends of the range of factors for which SciPy's test gives more than 0.05.
TEST(RatioInterval, AgreesWithSciPy) {
  const RatioInterval exact = ratio_interval(kSeven, kNine).value();
  EXPECT_NEAR(exact.low, 1.0252100840336134, 1e-6);
  EXPECT_NEAR(exact.high, 1.2830188679245282, 1e-6);
  const RatioInterval large =
      ratio_interval(sorted_series(50, [](int i) { return 100 + std::sqrt(i); }),
                     sorted_series(70, [](int i) { return 101 + std::sqrt(1.3 * i); }))
          .value();
  EXPECT_NEAR(large.low, 1.0193642023961842, 1e-6);
  EXPECT_NEAR(large.high, 1.0336425829459144, 1e-6);
  EXPECT_FALSE(ratio_interval(Samples{1, 2, 3}, Samples{7, 8, 9}));
}

TEST(Holm, MultipliesByTheRowsThatRemainAndKeepsTheOrder) {
  EXPECT_THAT(holm_corrected({0.04, 0.01, 0.03, 0.005, 0.6}),
              ElementsAre(DoubleEq(0.09), DoubleEq(0.04), DoubleEq(0.09), DoubleEq(0.025), 0.6));
}

Winner winner_of(const Samples& samples_us, std::int64_t width = 1,
                 const DeviceInfo& device = example::h100(), const std::string& memory = "device") {
  return {device,
          {.workload = {"toy", {width, 1}},
           .config = {{"memory", memory}},
           .result = {.timing = {samples_us, median_of_sorted(samples_us)}}}};
}

Samples around(double time_us, int count = 9) {
  return sorted_series(count, [=](int i) { return time_us * (1 + 1e-4 * i); });
}

Difference between(const Winner& a, const Winner& b) {
  return compare_winners({a}, {b}).rows.at(0).difference;
}

TEST(CompareWinners, FalseAlarmsStayBelowFivePercentOfTablesAndIntervalsCover) {
  constexpr int kTables = 400;
  constexpr int kRows = 10;
  std::mt19937 random{11};
  std::lognormal_distribution<double> time_us{5, 0.5};
  int false_alarms = 0;
  int covered = 0;
  for (int table = 0; table < kTables; ++table) {
    std::array<std::vector<Winner>, 2> sides;
    for (int row = 0; row < 2 * kRows; ++row) {
      const int count = row < 4 ? 40 : 7 + row % 5;
      sides.at(row % 2).push_back(
          winner_of(sorted_series(count, [&](int) { return time_us(random); }), row / 2));
    }
    bool any = false;
    for (const WinnerRow& row : compare_winners(sides[0], sides[1]).rows) {
      any |= row.difference.change != Change::kNoDifference;
      const RatioInterval interval = row.difference.interval.value();
      covered += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    false_alarms += any ? 1 : 0;
  }
  // 5% and two standard errors. Without the correction it would be about 150.
  EXPECT_LE(false_alarms, 28);
  EXPECT_GT(false_alarms, 0);
  EXPECT_NEAR(covered / double{kTables * kRows}, 0.955, 0.012);
}

TEST(CompareWinners, GivesAVerdictOnlyIfSignificantAndBeyondTheNoiseOfRuns) {
  const Winner before = winner_of(around(100));
  EXPECT_EQ(between(before, winner_of(around(110))).change, Change::kSlower);
  EXPECT_EQ(between(before, winner_of(around(90))).change, Change::kFaster);
  for (const auto& [difference, caveat] :
       {std::pair{between(before, winner_of(around(101))), Caveat::kWithinNoise},
        {between(winner_of(around(2)), winner_of(around(2.2))), Caveat::kWithinNoise},
        {between(before, winner_of(around(200, 1))), Caveat::kUnproven},
        {between(before, before), Caveat::kSameTrial}}) {
    EXPECT_EQ(difference.change, Change::kNoDifference);
    EXPECT_THAT(difference.caveats, ElementsAre(caveat));
  }
}

TEST(CompareWinners, SaysWhatElseDiffers) {
  Winner a = winner_of(around(100), 1, example::h100(), "pinned");
  a.trial.result.conditions = {1980, 2619, ""};
  Winner b = winner_of(around(200), 1, example::h100(), "pinned");
  EXPECT_THAT(between(a, b).caveats, ElementsAre(Caveat::kMachineMayDiffer));
  a.device.uuid = b.device.uuid = "GPU-1";
  EXPECT_THAT(between(a, b).caveats, IsEmpty());
  b.trial.config["memory"] = "mapped";
  b.trial.cache = Cache::kCold;
  b.trial.result.conditions = {1400, 2619, "thermal"};
  b.device.uuid = b.device.host = "another";
  EXPECT_THAT(between(a, b).caveats,
              ElementsAre(Caveat::kConfigDiffers, Caveat::kCacheDiffers, Caveat::kThrottlingDiffers,
                          Caveat::kClocksDiffer, Caveat::kHostDiffers));
}

TEST(CompareWinners, SurvivesSamplesThatAreMissingNegativeOrNotNumbers) {
  Winner odd = winner_of(around(100));
  for (const Samples& samples : {Samples{}, Samples{-1, 0, std::nan(""), HUGE_VAL, 1e308, 5}}) {
    odd.trial.result.timing.samples_us = samples;
    EXPECT_EQ(between(winner_of(around(50)), odd).change, Change::kNoDifference);
  }
}

TEST(CompareWinners, PairsDevicesAndListsTheRest) {
  const auto on = [](const DeviceInfo& device, std::int64_t width = 1) {
    return winner_of(around(1), width, device);
  };
  const auto pairs = [](const WinnerComparison& comparison) {
    std::vector<std::string> names;
    for (const WinnerRow& row : comparison.rows) names.push_back(row.a.device.name + "/" + row.b.device.name);
    return names;
  };
  using example::cpu, example::h100, example::t4;
  EXPECT_THAT(pairs(compare_winners({on(cpu())}, {on(h100())})), ElementsAre("two cores/H100"));
  EXPECT_THAT(pairs(compare_winners({on(h100()), on(cpu())}, {on(cpu()), on(t4())})),
              ElementsAre("H100/T4", "two cores/two cores"));
  const WinnerComparison several = compare_winners({on(h100()), on(t4())}, {on(t4()), on(t4(), 2)});
  EXPECT_THAT(pairs(several), ElementsAre("T4/T4"));
  EXPECT_EQ(several.only_in_a.at(0).device, h100());
  ASSERT_THAT(several.only_in_b, SizeIs(1));
  EXPECT_EQ(several.only_in_b[0].trial.workload.size.width(), 2);
}

void add_events(Trace& trace, const EventLabel& label, int count, std::int64_t duration_ns,
                std::int64_t bytes = 0) {
  for (int i = 0; i < count; ++i)
    trace.events.push_back({0, duration_ns + i % 7, bytes, static_cast<std::uint32_t>(trace.labels.size())});
  trace.labels.push_back(label);
}

TEST(CompareEvents, GoesByKernelNameAndKindOfCopyHeaviestFirst) {
  Trace first;
  add_events(first, {Activity::kKernel, "blur", LaunchShape{}}, 100, 50'000);
  add_events(first, {Activity::kKernel, "blur", LaunchShape{.registers = 9}}, 100, 50'000);
  add_events(first, {Activity::kUpload, "pinned to device"}, 20, 1'000'000, 100);
  add_events(first, {Activity::kDownload, "device to pageable"}, 1, 10);
  add_events(first, {Activity::kApiCall, "cudaMalloc"}, 1, 10);
  Trace second;
  add_events(second, {Activity::kUpload, "pinned to device"}, 10, 2'000'000, 200);
  add_events(second, {Activity::kKernel, "blur", LaunchShape{}}, 200, 25'000);

  const std::vector<EventGroup> a = event_groups(first, {{0, 1}});
  const std::vector<EventGroup> b = event_groups(second, {{0, 1}});
  const EventComparison comparison = compare_events(a, b);

  ASSERT_THAT(comparison.rows, SizeIs(2));
  EXPECT_EQ(comparison.rows[0].difference.change, Change::kNoDifference);
  EXPECT_THAT(comparison.rows[0].difference.caveats, ElementsAre(Caveat::kSizeDiffers, Caveat::kByTotal));
  EXPECT_EQ(comparison.rows[1].difference.change, Change::kFaster);
  EXPECT_NEAR(comparison.rows[1].difference.ratio(), 0.5, 1e-3);
  EXPECT_THAT(comparison.rows[1].difference.caveats, ElementsAre(Caveat::kLaunchDiffers));
  ASSERT_THAT(comparison.only_in_a, SizeIs(1));
  EXPECT_EQ(comparison.only_in_a[0]->name, "device to pageable");
  EXPECT_THAT(comparison.only_in_b, IsEmpty());
}

TEST(CompareEvents, PairsTemplatesTotalsRecutWorkAndLeavesOutTheSetUp) {
  Trace first;
  add_events(first, {Activity::kKernel, "void look_up<true>(int*)"}, 10, 4'000'000);
  add_events(first, {Activity::kUpload, "pinned to device"}, 9000, 1000, 100);
  add_events(first, {Activity::kKernel, "void fill<1>()"}, 1, 20);
  add_events(first, {Activity::kKernel, "void fill<2>()"}, 1, 20);
  Trace second;
  add_events(second, {Activity::kKernel, "void look_up<false>(int*)"}, 10, 100'000);
  add_events(second, {Activity::kUpload, "pinned to device"}, 9, 100'000, 100'000);
  add_events(second, {Activity::kKernel, "void fill<3>()"}, 1, 20);
  add_events(second, {Activity::kDownload, "device to pageable"}, 1, 20);
  second.events.back().start_ns = 5;

  const std::vector<EventGroup> a = event_groups(first, {{0, 1}});
  const std::vector<EventGroup> b = event_groups(second, {{0, 1}});
  const EventComparison comparison = compare_events(a, b);

  ASSERT_THAT(comparison.rows, SizeIs(2));
  EXPECT_THAT(comparison.rows[0].difference.caveats, ElementsAre(Caveat::kTemplateDiffers));
  for (const EventRow& row : comparison.rows) EXPECT_EQ(row.difference.change, Change::kFaster);
  EXPECT_NEAR(comparison.rows[1].difference.ratio(), 0.1, 1e-3);
  EXPECT_THAT(comparison.only_in_a, SizeIs(2));
  EXPECT_THAT(comparison.only_in_b, SizeIs(1));
  EXPECT_THAT(comparison.set_up_in_b, SizeIs(1));
}

TEST(CompareSteadyStates, AllowsMoreNoiseOnTheHostThanOnTheGpu) {
  const auto change = [](const TimeBreakdown& a) {
    return compare_steady_states(a, {.total_us = 1100}).value().change;
  };
  EXPECT_EQ(change({.total_us = 1000, .compute_us = 1000}), Change::kSlower);
  EXPECT_EQ(change({.total_us = 1000}), Change::kNoDifference);
  EXPECT_FALSE(compare_steady_states({}, {.total_us = 1}));
}

}  // namespace
}  // namespace gtune
