// Emulated timelines that invite a wrong finding, each beside one that deserves the finding.
#include <gmock/gmock.h>

#include "profiler/analysis/program/kernel_overlap.hpp"
#include "tests/profiler/analysis/fake_program.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum FindingId;

constexpr std::int64_t kFullGrid = 8000;

std::optional<Finding> finding_of(const FakeProgram& program, FindingId id) {
  const std::vector<Finding> findings = program.analysis().steady.findings;
  const auto found = std::ranges::find(findings, id, &Finding::id);
  return found == findings.end() ? std::nullopt : std::optional{*found};
}

double speedup_of(const FakeProgram& program, FindingId id) {
  const std::optional<Finding> finding = finding_of(program, id);
  return finding ? finding->speedup() : 1;
}

void pause_for(FakeProgram& p, double time_us) {
  p.wait();
  p.think(time_us);
}

TEST(WarmUp, PausesAndTrialsInTheFirstPassAreStartUp) {
  FakeProgram p;
  int pass = 0;
  p.repeat(61, [&] {
    p.launch("first", 600);
    if (pass == 0) pause_for(p, 75'000);
    p.copy({true, 4, false, 0, 1});
    p.launch("second", 600);
    if (pass == 0) p.repeat(100, [&] { p.launch("trial", 300); });
    if (pass++ == 0) pause_for(p, 60'000);
    p.copy({true, 4, false, 0, 1});
    p.launch("third", 600);
  });
  EXPECT_THAT(p.analysis().steady.findings, IsEmpty());
  EXPECT_NEAR(p.analysis().steady.breakdown.value().compute_us, 60 * 1800, 1800);
}

/// As Triton does: configurations of one name are compiled in turn, and timed between flushes of the cache.
FakeProgram autotuned(const std::function<double(int pass)>& pause_us) {
  FakeProgram p;
  for (int configuration = 0; configuration < 8; ++configuration) {
    pause_for(p, 400'000);
    p.call("cuModuleLoadData", 500);
    p.repeat(100, [&] {
      p.launch_grid("flush", 100, kFullGrid);
      p.launch_grid("matmul", 900, kFullGrid, 0, 32 + configuration);
    });
  }
  int pass = 0;
  p.repeat(100, [&] {
    if (const double time_us = pause_us(pass++); time_us > 0) pause_for(p, time_us);
    p.launch_grid("matmul", 800, kFullGrid, 0, 35);
  });
  return p;
}

TEST(WarmUp, AutotuningThatOutlastsTheLoopIsStartUp) {
  const ProgramAnalysis analysis = autotuned([](int /*pass*/) { return 0; }).analysis();
  EXPECT_THAT(analysis.steady.findings, IsEmpty());
  EXPECT_NEAR(analysis.steady.breakdown.value().total_us, 80'000, 2000);
  EXPECT_THAT(analysis.notes, Contains(HasSubstr("counts as start-up")));
}

TEST(WarmUp, ALoopThatPausesIsHostBoundAlsoAfterAutotuning) {
  EXPECT_NEAR(speedup_of(autotuned([](int /*pass*/) { return 800; }), kHostBound), 2, 0.1);
  EXPECT_NEAR(speedup_of(autotuned([](int pass) { return pass % 25 == 20 ? 20'000 : 0; }), kHostBound), 2,
              0.1);
  EXPECT_GT(
      speedup_of(autotuned([](int pass) { return pass % 25 == 20 ? 2000 << (pass / 25) : 0; }), kHostBound),
      1.3);
}

TEST(WarmUp, RecompilingInTheFirstPassesOfAShortLoopIsNotHostWork) {
  FakeProgram p;
  int pass = 0;
  p.repeat(12, [&] {
    if (++pass == 3 || pass == 4) pause_for(p, 50'000);
    p.launch("step", 5000);
  });
  EXPECT_FALSE(finding_of(p, kHostBound));
}

TEST(WarmUp, AResetInEveryPassIsAllocationAndNotHostWork) {
  FakeProgram p;
  p.repeat(5, [&] {
    p.repeat(10, [&] { p.launch("step", 1000); });
    p.call("cudaDeviceReset", 100'000);
    p.call("cuDevicePrimaryCtxRetain", 150'000);
  });
  EXPECT_EQ(p.analysis().steady.findings.at(0).id, kAllocationOverhead);
  EXPECT_FALSE(finding_of(p, kHostBound));
}

TEST(WarmUp, CompilingInEveryPassIsHostWork) {
  FakeProgram p;
  p.repeat(20, [&] {
    pause_for(p, 3000);
    p.call("cuModuleLoadData", 10);
    for (int i = 0; i < 3; ++i) p.launch("step", 1000);
  });
  EXPECT_NEAR(speedup_of(p, kHostBound), 2, 0.1);
}

TEST(WarmUp, ALoopThatMeetsNewKernelsNowAndThenStaysWhole) {
  FakeProgram p;
  int pass = 0;
  p.repeat(100, [&] {
    if (pass % 20 == 10) pause_for(p, 20'000);
    p.launch("step", 1000);
    if (++pass % 20 == 0) p.launch("variant " + std::to_string(pass), 10);
  });
  EXPECT_NEAR(speedup_of(p, kHostBound), 2, 0.1);
  EXPECT_NEAR(p.analysis().steady.breakdown.value().compute_us, 99'000, 1000);
}

TEST(WarmUp, KernelsThatAreTimedOneAfterAnotherAreAllSteady) {
  FakeProgram p;
  for (const char* kernel : {"naive", "tiled", "padded", "vectorised"}) {
    p.call("cuModuleLoadData", 10);
    p.repeat(50, [&] {
      p.launch("clear", 10);
      p.launch(kernel, 1000);
    });
  }
  EXPECT_NEAR(p.analysis().steady.breakdown.value().compute_us, 4 * 50 * 1010, 2020);
}

/// Eight launches a step, each for 12 of the 100 multiprocessors.
FakeProgram small_grids(int streams, bool one_kernel = true) {
  FakeProgram p;
  p.repeat(50, [&] {
    for (int i = 0; i < 8; ++i)
      p.launch_grid(one_kernel ? "swing" : "swing " + std::to_string(i), 500, 12, 1 + i % streams);
  });
  return p;
}

TEST(SideBySide, SmallGridsArePromisedOnlyWhatTheyLeaveIdleTogether) {
  EXPECT_NEAR(speedup_of(small_grids(1), kSmallGrid), 100.0 / 12, 0.1);
  EXPECT_NEAR(speedup_of(small_grids(2), kSmallGrid), 100.0 / 24, 0.1);
  EXPECT_FALSE(finding_of(small_grids(8), kSmallGrid));
  EXPECT_FALSE(finding_of(small_grids(8, false), kSmallGrid));
  EXPECT_THAT(small_grids(8).analysis().notes, Contains(HasSubstr("swing runs side by side")));
}

TEST(SideBySide, GridsAreNotSmallIfOnlyTheLaunchRateKeepsThemFromFillingTheGpu) {
  // With a launch every 12 us, only five of these kernels run at once.
  const auto with_streams = [](int streams) {
    FakeProgram p;
    int launch = 0;
    p.repeat(800, [&] {
      p.launch_grid("swing", 60, 12, 1 + launch++ % streams);
      p.think(12 - FakeProgram::kCallUs);
    });
    return speedup_of(p, kSmallGrid);
  };
  EXPECT_EQ(with_streams(8), 1);
  EXPECT_GT(with_streams(2), 2);
}

TEST(SideBySide, GridsThatTheHostWaitsForAreSmallAlthoughNoneIsQueued) {
  FakeProgram p;
  p.repeat(50, [&] {
    for (const int stream : {1, 2}) p.launch_grid("swing", 500, 12, stream);
    p.wait();
  });
  EXPECT_GT(speedup_of(p, kSmallGrid), 3);
}

TEST(SideBySide, AKernelSavesNoTimeThatAnotherStillNeeds) {
  FakeProgram p;
  p.repeat(50, [&] {
    p.launch_grid("long", 1000, 12, 1);
    p.launch_grid("short", 500, 12, 2);
    p.wait();
  });
  const std::vector<Finding> findings = p.analysis().steady.findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].place.kernel, "long");
  EXPECT_THAT(findings[0].speedup(), AllOf(testing::Gt(1.6), testing::Le(2)));
}

TEST(SideBySide, ATailThatAnotherStreamFillsCostsNothing) {
  const auto with_streams = [](int streams) {
    FakeProgram p;
    int launch = 0;
    p.repeat(100, [&] { p.launch_grid("blur", 500, 101, 1 + launch++ % streams); });
    return speedup_of(p, kTailWave);
  };
  EXPECT_GT(with_streams(1), 1.9);
  EXPECT_EQ(with_streams(2), 1);
}

TEST(SideBySide, WasteIsSavedAlsoOnAGpuThatOthersFill) {
  const KernelTime time{.summed_us = 200, .contended_us = 100};
  EXPECT_DOUBLE_EQ(time.saved_us(kUncoalesced, 0.25), 75);
  for (const FindingId id : {kLowOccupancy, kLatencyBound, kMemoryBound, kComputeBound})
    EXPECT_EQ(time.saved_us(id, 0.25), 0) << name(id);
}

TEST(SideBySide, NoKernelIsPromisedMoreThanTheCopiesThatItHidesAllow) {
  FakeProgram p;
  p.repeat(50, [&] {
    p.copy({true, 25'000'000, false, 0, 2});
    p.launch_grid("swing", 1000, 12, 1);
    p.wait();
  });
  EXPECT_NEAR(speedup_of(p, kSmallGrid), 2, 0.1);
}

/// 30 passes that download a buffer and upload it again. `verdict` names the check of a pass, or is empty.
FakeProgram round_trips(const std::function<std::string_view(int pass)>& verdict, int buffers = 1) {
  constexpr std::int64_t kBytes = 4'000'000;
  FakeProgram p;
  int pass = 0;
  p.repeat(30, [&] {
    const std::uint64_t address = 0x1000'0000 + (pass % buffers) * kBytes;
    p.launch("step", 50);
    p.copy({false, kBytes, false, address});
    if (const std::string_view check = verdict(pass++); !check.empty()) {
      p.overhead(kHashingDownloads, 400);
      p.overhead(check, 400);
    }
    p.copy({true, kBytes, false, address});
  });
  return p;
}

std::string_view unchecked(int /*pass*/) { return ""; }
std::string_view unchanged(int /*pass*/) { return kHashingUnchangedUploads; }

TEST(RoundTrips, TheAdviceClaimsNoMoreThanWasChecked) {
  const auto advice = [](const auto& verdict) {
    return finding_of(round_trips(verdict), kRoundTrips).value().advice;
  };
  EXPECT_THAT(advice(unchanged), HasSubstr("The host does not change these buffers"));
  EXPECT_THAT(advice([](int pass) { return pass >= 25 ? unchanged(pass) : ""; }),
              HasSubstr("in the 5 of 29 round trips that were checked. If"));
  EXPECT_THAT(advice(unchecked), HasSubstr("Only if it does not"));
}

TEST(RoundTrips, OneEditSilencesTheAdviceForItsBuffer) {
  for (const int buffers : {1, 30}) {
    const FakeProgram program = round_trips(
        [](int pass) { return pass == 9  ? kHashingEditedUploads
                              : pass < 9 ? unchanged(pass)
                                         : ""; },
        buffers);
    EXPECT_FALSE(finding_of(program, kRoundTrips)) << buffers;
    for (const Finding& finding : program.analysis().steady.findings)
      EXPECT_THAT(finding.advice, Not(HasSubstr("on the GPU")));
  }
}

TEST(RoundTrips, AnUnchangedBufferIsAdvisedOnBesideAnEditedOne) {
  const FakeProgram program =
      round_trips([](int pass) { return pass % 2 == 0 ? kHashingEditedUploads : unchanged(pass); }, 2);
  EXPECT_THAT(finding_of(program, kRoundTrips).value().advice,
              HasSubstr("14 other round trips, which must stay"));
}

TEST(RoundTrips, TheChecksChangeNoFigure) {
  EXPECT_NEAR(round_trips(unchanged).analysis().steady.breakdown.value().total_us,
              round_trips(unchecked).analysis().steady.breakdown.value().total_us, 1);
  EXPECT_NEAR(speedup_of(round_trips(unchanged), kRoundTrips),
              speedup_of(round_trips(unchecked), kRoundTrips), 0.01);
}

TEST(RoundTrips, QueuedCopiesAreUnchangedUnlessAHostFunctionLiesBetween) {
  const auto advice_with = [](const std::function<void(FakeProgram&)>& between) {
    FakeProgram p;
    p.repeat(30, [&] {
      p.launch("step", 50, 1);
      p.copy({false, 4'000'000, false, 0x1000, 1});
      between(p);
      p.copy({true, 4'000'000, false, 0x1000, 1});
    });
    return finding_of(p, kRoundTrips).value().advice;
  };
  EXPECT_THAT(advice_with([](FakeProgram&) {}),
              AllOf(HasSubstr("does not change"), Not(HasSubstr("overwrites"))));
  EXPECT_THAT(advice_with([](FakeProgram& p) { p.call("cudaLaunchHostFunc", 4); }),
              HasSubstr("Only if it does not"));
  EXPECT_THAT(advice_with([](FakeProgram& p) { p.launch("try_a_step", 50, 1); }),
              HasSubstr("overwrites the result"));
}

TEST(UnrecordedWork, ChildrenAreComputeAndTheirParentsGridIsNotSmall) {
  FakeProgram p;
  p.repeat(30, [&] {
    p.launch_grid("outer()", 400, 1);
    p.launch(std::string{kChildrenOf} + "outer()", 600);
  });
  const ProgramAnalysis analysis = p.analysis();
  EXPECT_THAT(analysis.steady.findings, IsEmpty());
  EXPECT_THAT(analysis.steady.unjudged, Contains(HasSubstr("the children of outer.")));
  EXPECT_THAT(analysis.heavy_kernels, testing::ElementsAre(testing::Field(&KernelToCount::name, "outer()")));
}

TEST(UnrecordedWork, AWaitForWorkWithNoRecordIsNoted) {
  FakeProgram p;
  p.repeat(30, [&] {
    p.launch("outer", 10);
    p.call("cudaDeviceSynchronize", 1000);
  });
  EXPECT_THAT(p.analysis().notes,
              Contains(HasSubstr("For 98% of the time the program waits for work that was not recorded")));
}

}  // namespace
}  // namespace gtune
