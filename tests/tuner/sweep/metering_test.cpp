// The pass after the timing: hardware counters and energy.
#include "db/records/json_support.hpp"
#include "tests/tuner/sweep/fake_devices.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/cli/output/summary.hpp"
#include "tuner/measure/sampling.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Metered : public FakeSweep {
 protected:
  /// Variant b is the faster, and a the thriftier: a3 takes 30 us at 100 W, and b2 20 us at 300 W.
  void make_a_thrifty() {
    answer({{"a3", takes(30)}});
    script.power_w = [](const Visit& visit) { return visit.kernel.starts_with('a') ? 100 : 300; };
  }
};

TEST_F(Metered, CountsTheFinalistsAndTheBaselineOnceAndOnlyOnTheGpu) {
  options.modes = every<MemoryMode>();
  answer({{"b3", takes(21)}});
  run();
  EXPECT_THAT(script.counted, UnorderedElementsAre("b2", "b3", "a1"));
  EXPECT_EQ(store.counters(winner().id).value().kernels.at(0).name, "b2");
  run();
  EXPECT_THAT(script.counted, IsEmpty());
  EXPECT_THAT(script.metered, IsEmpty());
}

TEST_F(Metered, ALargeSweepCountsOnlyWinnersAndBaselines) {
  use_batches({1, 2, 3, 4, 5});
  answer({{"b2", takes(20)}, {"b3", takes(21)}});
  run();
  EXPECT_THAT(script.counted, testing::AllOf(testing::SizeIs(10), testing::Each(testing::AnyOf("b2", "a1"))));
}

TEST_F(Metered, NoCountersSkipsThemAndALaterSweepMakesUpForIt) {
  options.counters = false;
  EXPECT_THAT(run().notes, IsEmpty());
  EXPECT_THAT(script.counted, IsEmpty());
  EXPECT_FALSE(store.counters(winner().id));
  options.counters = true;
  EXPECT_EQ(run().tally.measured, 0);
  EXPECT_THAT(script.counted, UnorderedElementsAre("b2", "a1"));
}

TEST_F(Metered, ForbiddenCountersCostNothingAndAreReadOnceTheyAreAllowed) {
  use_batches({1, 4});
  script.instruments.why_no_counters = "ask root";
  EXPECT_THAT(run().notes, ElementsAre(HasSubstr("ask root")));
  EXPECT_THAT(script.counted, IsEmpty());
  EXPECT_EQ(store.counters(winner().id).value().unavailable, "ask root");

  script.instruments.why_no_counters = "";
  EXPECT_THAT(run().notes, IsEmpty());
  EXPECT_EQ(store.counters(winner().id).value().kernels.size(), 1);
}

TEST_F(Metered, OneRefusalStandsForAllTrials) {
  use_batches({1, 4});
  script.count = [](const Visit& /*visit*/) { return CounterReport{{}, "they are busy"}; };
  EXPECT_THAT(run().notes, ElementsAre(HasSubstr("they are busy")));
  EXPECT_EQ(script.counted.size(), 1);
}

TEST_F(Metered, ALostWorkerCostsOnlyThatTrialsCounters) {
  script.count = [usual = script.count](const Visit& visit) {
    if (visit.kernel == "b2") throw Failure{FailureCause::kOther, "counting failed: the worker died"};
    return usual(visit);
  };
  EXPECT_THAT(run().notes, ElementsAre(HasSubstr("the worker died")));
  EXPECT_THAT(script.counted, ElementsAre("b2", "a1"));
}

TEST_F(Metered, OneMissedReadingLeavesTheOtherWorkloadsToEnergy) {
  use_batches({1, 4});
  options.objective = Objective::kEnergy;
  script.measure = [](const Visit& visit) {
    return visit.kernel == "a3" ? takes(30.0 * static_cast<double>(visit.workload.batch))
                                : Script::usual(visit);
  };
  script.power_w = [](const Visit& visit) -> std::optional<double> {
    if (visit.workload.batch == 1) return {};
    return visit.kernel == "a3" ? 100 : 300;
  };
  const SweepReport report = run();
  EXPECT_EQ(kernel_name(report.outcomes.at(0).winners.at(CallerMemory::kDevice).config), "b2");
  EXPECT_EQ(kernel_name(report.outcomes.at(1).winners.at(CallerMemory::kDevice).config), "a3");
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("Energy is not measured")));
}

TEST_F(Metered, ATrialRecordsItsLaunchesForEveryChunk) {
  use_batches({7});
  options.modes = {MemoryMode::kPinned};
  options.overrides.parameters["chunk"] = {3};
  run();
  const std::vector<Launches> launches = winner(CallerMemory::kPinned).kernels.at(0).launches;
  ASSERT_EQ(launches.size(), 1);
  EXPECT_EQ(launches[0].count, 3);
  EXPECT_EQ(launches[0].shape.registers, 32);
}

TEST_F(Metered, OnlyTheHeadlineWinnerIsMeteredAndItIsShown) {
  use_batches({1, 4});
  script.measure = [](const Visit& visit) { return takes(Script::usual(visit).timing.median_us + 20); };
  const SweepReport report = run();
  EXPECT_THAT(script.metered, ElementsAre("b2"));
  const Json best = Json::parse(sweep_json(report))["best"];
  EXPECT_DOUBLE_EQ(best[0]["energy_j"], 300 * 100e-6);
  EXPECT_DOUBLE_EQ(best[0]["frame_energy_j"], 300 * 25e-6);
  EXPECT_TRUE(best[1].at("energy_j").is_null());
  EXPECT_THAT(summary_of(report), HasSubstr("Whole-GPU energy per frame: f32 7.50 mJ"));
}

TEST_F(Metered, AMeterThatStandsStillGivesNoEnergyAndIsAskedTwice) {
  options.workloads.push_back({"toy", {100, 100}, ElementType::kU8});
  options.workloads.push_back({"toy", {100, 100}, ElementType::kF64});
  script.power_w = [](const Visit& /*visit*/) { return std::nullopt; };
  const SweepReport report = run();
  EXPECT_EQ(script.metered.size(), 2);
  EXPECT_THAT(report.energies_j, IsEmpty());
  EXPECT_THAT(report.notes, ElementsAre(HasSubstr("Energy is not measured")));
}

TEST_F(Metered, TheThriftiestWinsForEnergyAndTheFastestAgainAfterwards) {
  make_a_thrifty();
  options.objective = Objective::kEnergy;
  run();
  EXPECT_EQ(winning_kernel(), "a3");
  options.objective = Objective::kThroughput;
  run();
  EXPECT_EQ(winning_kernel(), "b2");
}

TEST_F(Metered, ASavingWithinTheMetersNoiseLeavesTheFastest) {
  answer({{"a3", takes(30)}});
  script.power_w = [](const Visit& visit) { return visit.kernel == "a3" ? 189 : 300; };
  options.objective = Objective::kEnergy;
  run();
  EXPECT_EQ(winning_kernel(), "b2");
}

TEST_F(Metered, EnergyChoosesAmongBatchesAndMemoryModes) {
  use_batches({1, 4});
  options.modes = {MemoryMode::kPageable, MemoryMode::kPinned};
  options.objective = Objective::kEnergy;
  script.power_w = [](const Visit& visit) {
    return visit.mode == MemoryMode::kPinned && visit.workload.batch == 4 ? 50 : 300;
  };
  const SweepReport report = run();
  const Trial& best = *headlines(report).at(0).winner;
  EXPECT_EQ(best.workload.batch, 4);
  EXPECT_EQ(memory_mode(best.config), MemoryMode::kPinned);
}

TEST_F(Metered, AnEnergyWinnerStandsApartAndGivesWayOnlyToLessEnergy) {
  make_a_thrifty();
  run();
  options.objective = Objective::kEnergy;
  for (const char* variant : {"a", "b"}) {
    options.overrides.variants = {variant};
    run();
    EXPECT_EQ(kernel_name(store.winners("toy", {.by_energy = true}).at(0).trial.config), "a3");
    EXPECT_EQ(winning_kernel(), "b2");
  }
}

/// A meter that is read every 3 ms and rises every 100 ms: by 5 J while it idles, and then at 400 W.
std::vector<MeterReading> stepping_meter(double until_us) {
  std::vector<MeterReading> readings;
  for (int i = 0; i * 3e3 < until_us; ++i) {
    const int steps = static_cast<int>((i * 3e3 + 70e3) / 100e3);
    readings.push_back({i * 3e3, 1000 + (steps > 0 ? 5 + 40.0 * (steps - 1) : 0)});
  }
  return readings;
}

TEST(MeanPower, IsTakenBetweenStepsOnceTheLoadHasSettled) {
  EXPECT_NEAR(mean_power_w(stepping_meter(400e3), 180e3).value(), 400, 6);
  EXPECT_EQ(mean_power_w(stepping_meter(320e3), 180e3), std::nullopt);
}

TEST(MeanPower, IsUnknownIfTheMeterStandsStill) {
  EXPECT_EQ(mean_power_w(std::vector<MeterReading>{{0, 7}, {200e3, 7}, {900e3, 7}}, 180e3), std::nullopt);
}

}  // namespace
}  // namespace gtune
