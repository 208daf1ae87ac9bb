// Phases, totals and time attribution of whole programs, on emulated timelines.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "profiler/analysis/call/time_attribution.hpp"
#include "profiler/analysis/program/phases.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tests/profiler/analysis/fake_program.hpp"

namespace gtune {
namespace {

using testing::IsEmpty;

constexpr std::int64_t kFrameBytes = 8'000'000;

TEST(Phases, SetUpAndTheFirstPassAreStartUp) {
  FakeProgram p;
  p.call("cudaMalloc", 300'000);
  for (int array = 0; array < 3; ++array) {
    p.think(50'000);
    p.copy({true, 4 * kFrameBytes, true});
  }
  p.think(80'000);
  double second_pass_us = 0;
  int pass = 0;
  p.repeat(20, [&] {
    p.copy({true, kFrameBytes / 8});
    for (int round = 0; round < 5; ++round) p.launch("blur", 400);
    if (pass == 0) p.think(30'000);
    p.launch("sharpen", 400);
    p.copy({false, kFrameBytes / 8});
    if (pass++ == 0) second_pass_us = p.now_us();
  });
  const double loop_end_us = p.now_us();
  p.think(40'000);
  p.copy({false, 4 * kFrameBytes, true});

  const ProgramAnalysis analysis = p.analysis();
  EXPECT_TRUE(analysis.has_loop);
  EXPECT_NEAR(analysis.start_up.total_us, second_pass_us, 1);
  EXPECT_NEAR(analysis.steady.breakdown.value().total_us, loop_end_us - second_pass_us, 10);
  EXPECT_NEAR(analysis.steady.breakdown.value().compute_us, 19 * 6 * 400, 0.1);
  EXPECT_THAT(analysis.steady.findings, IsEmpty());
}

TEST(Phases, OnePauseInALoopIsNotHostWork) {
  FakeProgram p;
  p.repeat(10, [&] { p.launch("blur", 200); });
  p.think(100'000);
  p.repeat(50, [&] { p.launch("blur", 200); });
  EXPECT_THAT(p.analysis().steady.findings, IsEmpty());
  EXPECT_GT(p.analysis().start_up.total_us, 100'000);
}

TEST(Phases, InputsMadeAfterAWarmUpAndChecksAfterTheLoopAreNoPartOfIt) {
  FakeProgram p;
  p.repeat(3, [&] { p.launch("blur", 1000); });
  const auto pause_and_launch = [&] {
    p.think(100'000);
    p.launch("blur", 1000);
    p.wait();
  };
  p.repeat(4, pause_and_launch);
  p.repeat(200, [&] { p.launch("blur", 1000); });
  p.repeat(3, pause_and_launch);
  EXPECT_THAT(p.analysis().steady.findings, IsEmpty());
  EXPECT_NEAR(p.analysis().steady.breakdown.value().total_us, 201'000, 100);
}

TEST(Phases, ThreePassesAreEnoughToShowWhatRecurs) {
  FakeProgram p;
  p.repeat(3, [&] {
    p.think(200'000);
    p.launch("blur", 5000);
  });
  EXPECT_EQ(p.analysis().steady.findings.at(0).id, FindingId::kHostBound);
}

TEST(Phases, ALoopOfCopiesIsFoundBesideAFewKernels) {
  FakeProgram p;
  p.repeat(3, [&] {
    p.think(300'000);
    p.launch("fill", 100);
  });
  p.repeat(30, [&] { p.copy({true, kFrameBytes, true}); });
  EXPECT_NEAR(p.analysis().steady.breakdown.value().upload_us.value(), 29 * 800, 1);
  EXPECT_EQ(p.analysis().steady.findings.at(0).id, FindingId::kPageableCopies);
}

TEST(Phases, CopiesOutsideAHealthyLoopAreJudgedIfTheyOutweighIt) {
  const auto findings_with = [](std::int64_t bytes) {
    FakeProgram p;
    p.copy({true, bytes, true});
    p.repeat(100, [&] { p.launch("blur", 700); });
    return p.analysis().steady.findings;
  };
  EXPECT_THAT(findings_with(kFrameBytes), IsEmpty());
  EXPECT_THAT(findings_with(200 * kFrameBytes).at(0).claim, testing::HasSubstr("outside the loop"));
}

TEST(Phases, MakingTheInputsOfASingleCallIsStartUp) {
  FakeProgram p;
  p.launch("warm_up", 2);
  p.repeat(2, [&] {
    p.think(300'000);
    p.copy({true, kFrameBytes, true});
  });
  p.launch("blur", 500);
  EXPECT_EQ(p.analysis().steady.findings.at(0).id, FindingId::kPageableCopies);
}

/// One kernel of 100 us, whose launches take these grids in turn.
ProgramAnalysis analysis_with_grids(const std::vector<std::int64_t>& grids) {
  FakeProgram p;
  p.repeat(100, [&] { p.launch("blur", 100); });
  Trace trace = p.trace();
  trace.gpus[0].device.shared_bytes_per_block = 227 << 10;
  const std::size_t first_shape = trace.labels.size();
  for (const std::int64_t blocks : grids)
    trace.labels.push_back({Activity::kKernel, "blur", LaunchShape{{blocks, 1, 1}, {256, 1, 1}, 32}});
  std::size_t launches = 0;
  for (TraceEvent& event : trace.events) {
    if (trace.label_of(event).activity == Activity::kKernel)
      event.label = static_cast<std::uint32_t>(first_shape + launches++ % grids.size());
  }
  return analyse_program(trace, {FakeProgram::peaks()}, nullptr);
}

TEST(HeavyKernels, AKernelWhoseGridVariesIsJudgedAsOne) {
  std::vector<std::int64_t> grids(25);
  std::iota(grids.begin(), grids.end(), 1);
  const ProgramAnalysis analysis = analysis_with_grids(grids);
  EXPECT_EQ(analysis.heavy_kernels.size(), 1);
  EXPECT_EQ(analysis.steady.findings.at(0).id, FindingId::kSmallGrid);
  EXPECT_GT(analysis.steady.findings.at(0).speedup(), 2);
}

TEST(HeavyKernels, TheTimeOfManyBriefBlocksIsDoubted) {
  EXPECT_THAT(analysis_with_grids({8000}).notes, IsEmpty());
  EXPECT_THAT(analysis_with_grids({80'000}).notes, testing::ElementsAre(testing::HasSubstr("may add 7%")));
}

TEST(Phases, BothOfTwoLoopsAreSteady) {
  FakeProgram p;
  p.repeat(20, [&] { p.launch("train", 500); });
  p.repeat(100, [&] { p.launch("evaluate", 150); });
  EXPECT_NEAR(p.analysis().steady.breakdown.value().compute_us, 19 * 500 + 100 * 150, 0.1);
}

TEST(Phases, QuickRoundsBetweenTwoCopiesAreOneCall) {
  FakeProgram p;
  p.call("cudaMalloc", 300'000);
  p.copy({true, kFrameBytes, true});
  for (int round = 0; round < 10; ++round) p.launch("blur", 8);
  p.copy({false, kFrameBytes, true});
  const ProgramAnalysis analysis = p.analysis();
  EXPECT_FALSE(analysis.has_loop);
  EXPECT_NEAR(analysis.start_up.total_us, 300'000, 1);
  EXPECT_EQ(analysis.steady.findings.at(0).id, FindingId::kPageableCopies);
}

TEST(Phases, EachChildProcessStartsUpOnItsOwn) {
  FakeProgram p;
  for (int child = 0; child < 6; ++child) {
    p.call("cudaMalloc", 300'000);
    p.repeat(20, [&] { p.launch("blur", 500); });
    p.next_process();
  }
  EXPECT_THAT(p.analysis().steady.findings, IsEmpty());
}

TEST(Phases, AProgramWithNoWorkHasNoSteadyState) {
  FakeProgram p;
  p.call("cudaMalloc", 1000);
  EXPECT_FALSE(p.analysis().steady.breakdown);
  EXPECT_NEAR(p.analysis().start_up.host_us, 1000, 1e-6);
}

TEST(Totals, CountKernelsCopiesBySizeAndWorkInRanges) {
  FakeProgram p;
  p.repeat(4, [&] {
    p.in_range("frame", [&] {
      p.copy({true, 100});
      p.copy({true, kFrameBytes});
      p.in_range("blur", [&] { p.launch("blur", 30); });
    });
    p.launch("blur", 50);
  });
  const Totals totals = p.analysis().totals;
  ASSERT_EQ(totals.kernels.size(), 1);
  EXPECT_EQ(totals.kernels[0].count, 8);
  EXPECT_NEAR(totals.kernels[0].mean_us(), 40, 0.01);
  EXPECT_NEAR(totals.kernels[0].min_us, 30, 0.01);
  ASSERT_EQ(totals.copies.size(), 2);
  EXPECT_EQ(totals.copies[0].bytes, 4 * kFrameBytes);
  EXPECT_EQ(totals.copies[1].bytes, 400);
  ASSERT_EQ(totals.ranges.size(), 2);
  EXPECT_NEAR(totals.ranges[0].gpu_us, 4 * (160 + 30), 0.1);
  EXPECT_NEAR(totals.ranges[1].gpu_us, 4 * 30, 0.1);
}

FakeProgram random_program(unsigned seed) {
  std::mt19937 random{seed};
  const auto below = [&](int bound) { return static_cast<int>(random() % static_cast<unsigned>(bound)); };
  FakeProgram p;
  for (int left = 1 + below(60); left > 0; --left) {
    const int choice = below(16);
    if (choice < 5) p.launch(below(2) == 0 ? "blur" : "to_half", below(300), below(3));
    if (choice >= 5 && choice < 10)
      p.copy({below(2) == 0, std::int64_t{1} << below(24), below(2) == 0, 1 + random() % 2, below(3)});
    if (choice == 10) p.wait();
    if (choice == 11) p.think(1 << below(14));
    if (choice == 12) p.call(below(2) == 0 ? "cudaFree" : "cudaGetDeviceProperties", below(500));
    if (choice == 13) p.launch_faulting("blur", below(50), kFrameBytes, below(2000));
    if (choice == 14) p.in_range("range", [&] { p.think(below(100)); });
    if (choice == 15 && below(4) == 0) p.next_process();
  }
  return p;
}

TEST(ProgramProperty, EveryMomentIsCountedOnce) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    SCOPED_TRACE(seed);
    const Trace trace = random_program(seed).trace();
    const LinkedTrace linked{trace};
    const Phases phases = phases_of(linked);
    ASSERT_EQ(duration_ns(phases.start_up) + duration_ns(phases.steady) + duration_ns(phases.wind_down),
              trace.window.duration_ns());
    for (const Window& window : phases.steady) {
      ASSERT_GE(window.duration_ns(), 0);
      ASSERT_EQ(overlap_ns(phases.start_up, window), 0);
    }

    const TimeAttribution attribution =
        time_attribution_of(linked, phases.steady, {{peak::kLaunchQueued, 4}});
    double booked_us = 0;
    for (const CauseTime& account : attribution.by_cause) booked_us += account.exposed_us;
    ASSERT_NEAR(booked_us, attribution.total_us, 1e-3);
    ASSERT_NEAR(booked_us + attribution.tracing_us, in_us(duration_ns(phases.steady)), 1e-3);
    for (const Finding& finding : analyse_program(trace, {FakeProgram::peaks()}, nullptr).steady.findings) {
      ASSERT_GE(finding.speedup(), 1);
      ASSERT_LE(finding.speedup(), 1000.001);
      for (const Evidence& evidence : finding.evidence)
        ASSERT_TRUE(std::isfinite(evidence.value)) << evidence.name;
    }
  }
}

}  // namespace
}  // namespace gtune
