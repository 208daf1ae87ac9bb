// Which configuration a sweep picks, and what it does with those that fail.
#include "tests/tuner/sweep/fake_devices.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

using SweepChoice = FakeSweep;

TEST_F(SweepChoice, MeasuresEveryConfigurationOnceAndStoresTheFastest) {
  const SweepReport report = run();

  EXPECT_THAT(searched(), UnorderedElementsAre("a1", "a2", "a3", "b1", "b2", "b3"));
  EXPECT_EQ(winning_kernel(), "b2");
  EXPECT_EQ(winner().stage, Stage::kFinal);
  EXPECT_EQ(winner().kernels.at(0).registers, 32);
  EXPECT_EQ(kernel_name(report.outcomes.at(0).kernel_baseline.value().config), "a1");
  EXPECT_EQ(report.tally.measured, std::ssize(store.trials("toy")));
}

TEST_F(SweepChoice, AFasterWrongResultNeverWins) {
  Measurement wrong = takes(5);
  wrong.status = Status::kWrongResult;
  answer({{"a2", wrong}});
  options.modes = every<MemoryMode>();
  run();

  for (const CallerMemory memory : every<CallerMemory>()) EXPECT_EQ(kernel_name(winner(memory).config), "b2");
}

TEST_F(SweepChoice, EachFailureIsOneTrialWithItsReasonAndTheSweepGoesOn) {
  options.overrides.parameters["tile"] = {1, 2, 3, 4};
  script.compiler.failures = {{"a<2>", {Status::kCompileError, "a typo"}},
                              {"a<3>", {Status::kTimeout, "too long"}}};
  answer({{"a1", {Status::kCrashed, "an illegal address"}},
          {"a4", {Status::kTimeout, "it hung"}},
          {"b1", {Status::kInvalid, "refused"}},
          {"b2", {Status::kWrongResult, "one is off"}}});

  const SweepReport report = run();

  EXPECT_THAT(stored_failures(),
              UnorderedElementsAre("a1 crashed: an illegal address", "a2 compile-error: a typo",
                                   "a3 timeout: too long", "a4 timeout: it hung", "b1 invalid: refused",
                                   "b2 wrong-result: one is off"));
  EXPECT_EQ(report.tally.failed.at(Status::kTimeout), 2);
  EXPECT_THAT(searched(), Not(Contains("a2")));
  EXPECT_EQ(winning_kernel(), "b3");
}

TEST_F(SweepChoice, WhenAllFailsNothingWinsAndTheReportSaysWhy) {
  script.measure = [](const Visit&) { return Measurement{Status::kCrashed, "an illegal address"}; };
  options.modes = every<MemoryMode>();

  EXPECT_EQ(run().outcomes.at(0).failure_reason, "crashed: an illegal address");
  EXPECT_THAT(store.winners(), IsEmpty());
}

TEST_F(SweepChoice, ATimeMoreThanTwiceUnderTheGpusLimitIsRefused) {
  script.peaks = {{"l2_gbps", 4}};  // 20 us for the 80 kB.
  answer({{"a2", takes(9.9)}, {"a3", takes(10.1)}});
  run();

  EXPECT_THAT(stored_failures(),
              ElementsAre(AllOf(StartsWith("a2 invalid:"), HasSubstr("cannot be true: the GPU's L2 limit"))));
  EXPECT_EQ(winning_kernel(), "a3");
}

TEST_F(SweepChoice, CloseRivalsAreMeasuredAgainInTurnAndThatDecides) {
  script.measure = [](const Visit& visit) {
    if (visit.kernel == "b3") return takes(visit.again ? 19 : 20.5);
    return Script::usual(visit);
  };
  run();

  EXPECT_THAT(script.groups, ElementsAre(ElementsAre("b2", "b3", "a1")));
  EXPECT_EQ(winning_kernel(), "b3");
  EXPECT_EQ(winner().result.timing.median_us, 19);
}

TEST_F(SweepChoice, ALeaderThatFailsItsFinalMakesWayForTheNext) {
  script.measure = [](const Visit& visit) {
    return visit.kernel == "b2" && visit.again ? Measurement{Status::kWrongResult, "a race"}
                                               : Script::usual(visit);
  };
  run();

  EXPECT_EQ(winning_kernel(), "b3");
  EXPECT_THAT(stored_failures(), ElementsAre("b2 wrong-result: a race"));
}

/// On mapped memory a3, slower on the GPU than b2, comes out 5 us ahead.
std::function<Measurement(const Visit&)> copies_hide_the_kernel(double noise_us) {
  return [noise_us](const Visit& visit) {
    if (visit.mode == MemoryMode::kMapped) return takes(visit.kernel == "a3" ? 1000 : 1005, noise_us);
    return visit.kernel == "a3" && visit.mode == MemoryMode::kDevice ? takes(25) : Script::usual(visit);
  };
}

TEST_F(SweepChoice, ATieGoesToTheFasterKernel) {
  options.modes = {MemoryMode::kMapped};
  script.measure = copies_hide_the_kernel(10);
  run();

  EXPECT_EQ(kernel_name(winner(CallerMemory::kPinned).config), "b2");
}

TEST_F(SweepChoice, ADifferenceBeyondTheNoiseIsNoTie) {
  options.modes = {MemoryMode::kMapped};
  script.measure = copies_hide_the_kernel(1);
  run();

  EXPECT_EQ(kernel_name(winner(CallerMemory::kPinned).config), "a3");
}

TEST_F(SweepChoice, MappedMemoryAlsoTriesTheFormThatTheFamilyHasForIt) {
  options.modes = {MemoryMode::kMapped};
  toy.mapped_tile = 9;
  script.measure = [](const Visit& visit) {
    if (visit.mode != MemoryMode::kMapped) return Script::usual(visit);
    return takes(visit.kernel == "b9" ? 500 : 1000);
  };
  run();

  EXPECT_EQ(kernel_name(winner(CallerMemory::kPinned).config), "b9");
}

TEST_F(SweepChoice, ATieOfOneKernelGoesToTheSimplerPipeline) {
  use_batches({8});
  options.modes = {MemoryMode::kPinned};
  options.overrides.parameters = {{"chunk", {1}}, {"streams", {1, 2, 3}}, {"graph", {0}}};
  script.measure = [](const Visit& visit) {
    if (visit.mode != MemoryMode::kPinned) return Script::usual(visit);
    return takes(std::array{2000, 1004, 1000}.at(value_of(visit.config, "streams") - 1), 10);
  };
  run();

  EXPECT_EQ(value_of(winner(CallerMemory::kPinned).config, "streams"), 2);
}

TEST_F(SweepChoice, MaxErrorPassesOverAFasterButCoarserKernel) {
  Measurement coarse = takes(10);
  coarse.error = 1e-2;
  answer({{"a2", coarse}});
  run();
  EXPECT_EQ(winning_kernel(), "a2");

  options.bounds.error = 1e-3;
  run();
  EXPECT_EQ(winning_kernel(), "b2");
}

/// A launch costs 100 us, so a larger batch is slower by the call and faster by the frame.
Measurement with_launch_cost(const Visit& visit) {
  return takes(100 + Script::usual(visit).timing.median_us);
}

std::int64_t best_batch(const SweepReport& report) { return headlines(report).at(0).workload.batch; }

TEST_F(SweepChoice, MaxLatencyPassesOverBatchesThatTakeTooLong) {
  use_batches({1, 4, 16});
  script.measure = with_launch_cost;
  options.bounds.latency_us = 200;

  const SweepReport report = run();

  EXPECT_EQ(best_batch(report), 4);
  EXPECT_THAT(report.outcomes.at(2).winners, IsEmpty());
  EXPECT_THAT(report.outcomes.at(2).failure_reason, HasSubstr("above --max-latency"));
}

TEST_F(SweepChoice, ThroughputGoesByTheFrameLatencyByTheCallAndKernelByTheGpuAlone) {
  use_batches({1, 4, 16});
  script.measure = with_launch_cost;
  options.modes = {MemoryMode::kDevice, MemoryMode::kPageable};
  const auto headline = [this](Objective objective) {
    options.objective = objective;
    const SweepReport report = run();
    return std::pair{best_batch(report), memory_mode(headlines(report).at(0).winner->config)};
  };

  EXPECT_THAT(headline(Objective::kThroughput), testing::Pair(16, MemoryMode::kPageable));
  EXPECT_THAT(headline(Objective::kLatency), testing::Pair(1, MemoryMode::kPageable));
  EXPECT_THAT(headline(Objective::kKernel), testing::Pair(16, MemoryMode::kDevice));
}

}  // namespace
}  // namespace gtune
