// What a later sweep takes from the database, and what it measures again.
#include "common/interrupt.hpp"
#include "tests/tuner/sweep/fake_devices.hpp"

namespace gtune {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Ne;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

class SweepReuse : public FakeSweep {
 protected:
  void run_until(const std::string& kernel) {
    script.measure = [kernel](const Visit& visit) {
      if (visit.kernel == kernel) throw Interrupted{};
      return Script::usual(visit);
    };
    EXPECT_THROW(run(), Interrupted);
    script.measure = Script::usual;
  }
};

TEST_F(SweepReuse, ARepeatMeasuresAndTracesNothing) {
  use_batches({1, 4});
  options.modes = every<MemoryMode>();
  answer({{"a2", {Status::kCrashed, "an illegal address"}}, {"a3", {Status::kTimeout, "it hung"}}});
  const SweepReport first = run();
  const TrialId first_winner = winner(CallerMemory::kPinned).id;

  const SweepReport second = run();

  EXPECT_THAT(script.visits, IsEmpty());
  EXPECT_EQ(script.limit_measurements + script.traces, 0);
  EXPECT_EQ(second.tally.measured, 0);
  EXPECT_EQ(second.tally.reused, first.tally.measured + first.tally.reused);
  EXPECT_EQ(second.tally.failed, first.tally.failed);
  EXPECT_EQ(second.breakdowns.size(), first.breakdowns.size());
  EXPECT_EQ(winner(CallerMemory::kPinned).id, first_winner);
}

TEST_F(SweepReuse, AnInterruptedSweepResumes) {
  run_until("b1");
  EXPECT_THAT(store.trials("toy"), SizeIs(3));
  EXPECT_THAT(store.winners(), IsEmpty());

  run();
  EXPECT_THAT(searched(), ElementsAre("b1", "b2", "b3"));
  EXPECT_EQ(winning_kernel(), "b2");
}

TEST_F(SweepReuse, AFreshSweepMeasuresAllAgainButResumesItself) {
  run();
  options.fresh = true;
  options.command += " --fresh";
  run_until("b1");
  EXPECT_THAT(searched(), ElementsAre("a1", "a2", "a3"));
  EXPECT_EQ(script.limit_measurements, 1);

  run();
  EXPECT_THAT(searched(), ElementsAre("b1", "b2", "b3"));
  EXPECT_EQ(script.limit_measurements, 0);

  run();
  EXPECT_THAT(searched(), SizeIs(6));
}

TEST_F(SweepReuse, AnEditedCommentCostsNothing) {
  run();
  const std::string prefix = toy.key_prefix();
  for (const char* file : {"a.cuh", "b.cuh", "enqueue.hpp"})
    toy.edit(file, "// in other words\n\n/* and more */");
  run();

  EXPECT_THAT(searched(), testing::IsEmpty());
  EXPECT_EQ(toy.key_prefix(), prefix);
}

TEST_F(SweepReuse, AChangedKernelFileCostsOnlyItsVariant) {
  run();
  toy.edit("b.cuh", "int edited;");
  answer({{"b2", takes(90)}});
  run();

  EXPECT_THAT(searched(), UnorderedElementsAre("b1", "b2", "b3"));
  EXPECT_EQ(winning_kernel(), "b3");
}

TEST_F(SweepReuse, AChangedCompilerCostsTheGpusTrialsAndTheCpusFinal) {
  options.modes = {MemoryMode::kPageable};
  run();
  const std::size_t on_gpu =
      std::ranges::count_if(script.visits, [](const Visit& v) { return v.kernel != "cpu"; });
  ASSERT_LT(on_gpu, script.visits.size());
  script.compiler.version = "2";
  run();

  // The CPU's final is held again, so that it is compared with times of the same sweep.
  EXPECT_GT(std::erase_if(script.visits, [](const Visit& v) { return v.kernel == "cpu" && v.again; }), 0);
  EXPECT_THAT(script.visits, AllOf(SizeIs(on_gpu), Each(Field(&Visit::kernel, Ne("cpu")))));
}

TEST_F(SweepReuse, AnotherHostCostsOnlyTheHostToHostTrials) {
  options.modes = {MemoryMode::kPinned};
  run();
  script.gpu.host = "a slower link";
  run();

  EXPECT_THAT(script.visits, AllOf(Not(IsEmpty()), Each(Field(&Visit::mode, Ne(MemoryMode::kDevice)))));
}

TEST_F(SweepReuse, WhateverElseATimeDependsOnCostsEveryTrial) {
  const std::map<std::string, std::function<void()>> changes{
      {"driver", [this] { script.gpu.driver = "newer"; }},
      {"card", [this] { script.gpu.name = "H200"; }},
      {"enqueue", [this] { toy.edit("enqueue.hpp", "int edited;"); }},
      {"cache", [this] { options.cache = Cache::kCold; }},
      {"seed", [this] { ++options.seed; }},
      {"input", [this] {
         options.input = {ElementType::kU8, Bytes(10'000)};
       }}};
  run();
  for (const auto& [what, change] : changes) {
    change();
    EXPECT_EQ(run().tally.reused, 0) << what;
  }
}

TEST_F(SweepReuse, AnAddedValueCostsOnlyTheNewConfigurations) {
  run();
  options.overrides.parameters["tile"] = {1, 2, 3, 4};
  run();

  EXPECT_THAT(searched(), UnorderedElementsAre("a4", "b4"));
}

TEST_F(SweepReuse, ATimeoutIsTriedAgainUnderALongerDeadline) {
  answer({{"b2", {Status::kTimeout, "it hung"}}});
  run();
  script.measure = Script::usual;
  options.timeout_s *= 2;
  run();

  EXPECT_THAT(searched(), ElementsAre("b2"));
  EXPECT_EQ(winning_kernel(), "b2");
}

TEST_F(SweepReuse, WhatRanOutOfMemoryIsTriedAgain) {
  answer({{"b2", {.status = Status::kInvalid, .cause = FailureCause::kOutOfMemory}}});
  run();
  script.measure = Script::usual;
  run();

  EXPECT_THAT(searched(), ElementsAre("b2"));
}

TEST_F(SweepReuse, WhatLackedALibraryIsTriedAgain) {
  answer({{"b2", {.status = Status::kInvalid, .cause = FailureCause::kMissingLibrary}}});
  run();
  script.measure = Script::usual;
  run();

  EXPECT_THAT(searched(), ElementsAre("b2"));
}

TEST_F(SweepReuse, ANarrowedSweepDisplacesOnlyASlowerWinner) {
  run();
  options.overrides.variants = {"a"};
  EXPECT_EQ(kernel_name(run().outcomes.at(0).winners.at(CallerMemory::kDevice).config), "a3");
  EXPECT_EQ(winning_kernel(), "b2");

  options.overrides.parameters["tile"] = {9};
  answer({{"a9", takes(10)}});
  run();
  EXPECT_EQ(winning_kernel(), "a9");
}

TEST_F(SweepReuse, ABoundThatTheStoredWinnerMeetsDoesNotDisplaceIt) {
  run();
  options.overrides.variants = {"a"};
  options.bounds.latency_us = 1e6;
  run();
  EXPECT_EQ(winning_kernel(), "b2");
}

TEST_F(SweepReuse, AnotherModelOfTheSameNameDoesNotCostAWinnerItsPlace) {
  const DeviceInfo whole = script.gpu;
  script.gpu.processors /= 2;
  script.measure = [](const Visit& /*visit*/) { return takes(500); };
  run();
  script.gpu = whole;
  script.measure = Script::usual;
  run();
  options.overrides.variants = {"a"};
  options.bounds.latency_us = 400;
  run();

  const std::vector<Winner> winners = store.winners();
  const auto own = std::ranges::find(winners, whole, &Winner::device);
  ASSERT_NE(own, winners.end());
  EXPECT_EQ(kernel_name(own->trial.config), "b2");
}

TEST_F(SweepReuse, AWorkerThatWasKilledFromOutsideIsNotHeldAgainstItsConfiguration) {
  answer({{"b2", {.status = Status::kCrashed, .cause = FailureCause::kKilled}}});
  run();
  answer({});
  run();
  EXPECT_EQ(winning_kernel(), "b2");
}

TEST_F(SweepReuse, LeavingOutAMemoryModeKeepsItsBetterWinner) {
  options.modes = every<MemoryMode>();
  run();
  options.modes = {MemoryMode::kMapped};
  run();

  EXPECT_EQ(memory_mode(winner(CallerMemory::kPinned).config), MemoryMode::kPinned);
}

}  // namespace
}  // namespace gtune
