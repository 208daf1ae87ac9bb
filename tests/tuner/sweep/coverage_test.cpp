// What a sweep visits, in which order and under which conditions.
#include "tests/tuner/sweep/fake_devices.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;
using testing::UnorderedElementsAreArray;

using SweepCoverage = FakeSweep;

TEST_F(SweepCoverage, VisitsEveryMemoryModeAndOneToFourStreams) {
  options.workloads = {{"toy", {1920, 1080}, ElementType::kF32, 16}};
  options.modes = every<MemoryMode>();

  const SweepReport report = run();

  std::map<MemoryMode, std::set<std::int64_t>> streams;
  for (const Visit& visit : script.visits) streams[visit.mode].insert(integer_or(visit.config, "streams", 1));
  EXPECT_THAT(streams, SizeIs(every<MemoryMode>().size()));
  EXPECT_THAT(streams[MemoryMode::kPinned], ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(streams[MemoryMode::kStaged], ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(report.outcomes.at(0).winners, SizeIs(every<CallerMemory>().size()));
  EXPECT_EQ(kernel_name(report.outcomes.at(0).cpu.value().config), "cpu");
}

TEST_F(SweepCoverage, TracesEachModesWinnerAndTheBaseline) {
  options.modes = every<MemoryMode>();

  const SweepReport report = run();

  const Outcome& outcome = report.outcomes.at(0);
  EXPECT_THAT(outcome.modes, SizeIs(every<MemoryMode>().size()));
  for (const auto& [mode, trial] : outcome.modes) {
    EXPECT_EQ(report.breakdowns.at(trial.id).upload_us.has_value(), mode != MemoryMode::kMapped);
    EXPECT_THAT(store.trace(trial.id).value().events, SizeIs(3));
  }
  EXPECT_EQ(report.breakdowns.at(outcome.host_baseline.value().id).compute_us, 20);
}

TEST_F(SweepCoverage, WithoutCuptiItStillTunesAndALaterSweepAddsTheSplit) {
  script.has_cupti = false;
  const SweepReport without = run();
  EXPECT_EQ(winning_kernel(), "b2");
  EXPECT_THAT(without.breakdowns, IsEmpty());
  EXPECT_THAT(without.notes, ElementsAre("The time breakdown is not measured: CUPTI was not found"));

  script.has_cupti = true;
  const SweepReport with = run();
  EXPECT_EQ(with.tally.measured, 0);
  EXPECT_TRUE(with.breakdowns.contains(winner().id));
}

TEST_F(SweepCoverage, CompilersRestWhileTheHostsClockIsUsed) {
  use_batches({1, 4});
  options.modes = every<MemoryMode>();
  run();

  EXPECT_TRUE(script.visits.front().compilers_awake);
  for (const Visit& visit : script.visits)
    EXPECT_FALSE(visit.mode != MemoryMode::kDevice && visit.compilers_awake) << to_text(visit.config);
}

TEST_F(SweepCoverage, ConfigurationsWithTheSameCodeShareOneCompile) {
  use_batches({1, 4, 16});
  options.modes = every<MemoryMode>();
  run();

  EXPECT_EQ(script.compiler.compiled.count("b<2>"), 1);
}

TEST_F(SweepCoverage, ABatchAboveMaxMemoryRunsInChunksThatFit) {
  constexpr std::int64_t kItemBytes = 80'000;
  use_batches({16});
  options.modes = {MemoryMode::kDevice, MemoryMode::kPageable, MemoryMode::kStaged, MemoryMode::kPinned};
  options.bounds.memory_bytes = 5 * kItemBytes + 1;
  run();

  EXPECT_THAT(stored_failures(), IsEmpty());
  EXPECT_EQ(value_of(winner().config, "chunk"), 5);
  EXPECT_EQ(winner().result.device_bytes, 5 * kItemBytes);
  for (const Visit& visit : script.visits)
    EXPECT_LE(integer_or(visit.config, "chunk", 1) * integer_or(visit.config, "streams", 1), 5);
}

TEST_F(SweepCoverage, ABatchLargerThanTheGpuRunsInChunks) {
  use_batches({100});
  script.gpu.memory_bytes = 4'000'000;
  run();

  EXPECT_LT(value_of(winner().config, "chunk"), 50);
}

TEST_F(SweepCoverage, OneImageAboveMaxMemoryIsInvalidAndNeverRuns) {
  options.bounds.memory_bytes = 1000;

  EXPECT_THAT(run().outcomes.at(0).failure_reason, AllOf(StartsWith("invalid"), HasSubstr("of GPU memory")));
  EXPECT_THAT(script.visits, IsEmpty());
}

TEST_F(SweepCoverage, ABudgetStillMeasuresTheBaselineAndEveryVariant) {
  options.overrides.parameters["tile"] = {2, 3, 4, 5, 6, 7};
  options.budget.configs = 2;
  options.fresh = true;
  for (options.seed = 1; options.seed < 9; ++options.seed) {
    run();
    EXPECT_THAT(searched(), testing::UnorderedElementsAre("a1", StartsWith("a"), StartsWith("b")));
  }
}

TEST_F(SweepCoverage, TheBaselineWinsIfABudgetFindsNothingBetter) {
  options.overrides.parameters["tile"] = {1, 2, 3, 4, 5, 6, 7};
  options.budget.configs = 2;
  options.fresh = true;
  script.measure = [](const Visit& visit) { return takes(visit.kernel == "a1" ? 10 : 50); };
  for (options.seed = 1; options.seed < 9; ++options.seed) {
    run();
    EXPECT_EQ(winning_kernel(), "a1");
  }
}

class GuidedSweep : public FakeSweep {
 protected:
  GuidedSweep() {
    Integers& tiles = options.overrides.parameters["tile"];
    for (int tile = 1; tile <= 100; ++tile) tiles.push_back(tile);
    script.measure = [](const Visit& visit) {
      return takes((visit.kernel.front() == 'b' ? 20 : 90) + std::abs(value_of(visit.config, "tile") - 71));
    };
    options.budget.configs = 40;
  }
};

TEST_F(GuidedSweep, FindsTheBestInAFifthOfTheSpaceAndARepeatMeasuresNothing) {
  run();
  EXPECT_EQ(winning_kernel(), "b71");
  EXPECT_LE(searched().size(), 41);
  EXPECT_EQ(run().tally.measured, 0);
}

TEST_F(GuidedSweep, StartsFromTheWinnerOfAnotherSize) {
  run();
  options.workloads.front().size.set_length("width", 120);
  options.budget.configs = 3;
  run();
  EXPECT_THAT(searched(), testing::Contains("b71"));
}

TEST_F(SweepCoverage, ASpentTimeBudgetStillGivesAWinner) {
  options.overrides.variants = {"b"};
  options.budget.seconds = 1e-9;
  run();

  EXPECT_THAT(searched(), ElementsAre("a1", StartsWith("b")));
  EXPECT_THAT(winning_kernel(), StartsWith("b"));
}

TEST_F(SweepCoverage, TheSeedDecidesTheRandomOrderAndExhaustiveKeepsTheDeclaredOne) {
  options.fresh = true;
  const auto order = [this](Strategy strategy, std::uint64_t seed) {
    options.strategy = strategy;
    options.seed = seed;
    run();
    return searched();
  };
  const auto declared = order(Strategy::kExhaustive, 5);
  const auto shuffled = order(Strategy::kRandom, 5);

  EXPECT_THAT(declared, ElementsAre("a1", "a2", "a3", "b1", "b2", "b3"));
  EXPECT_THAT(shuffled, UnorderedElementsAreArray(declared));
  EXPECT_THAT(order(Strategy::kRandom, 5), ElementsAreArray(shuffled));
  EXPECT_NE(order(Strategy::kRandom, 6), shuffled);
}

}  // namespace
}  // namespace gtune
