// The whole-call rules on emulated timelines, where the fixed version's time is known exactly.
#include <gmock/gmock.h>

#include "profiler/analysis/call/causes.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tests/profiler/analysis/fake_program.hpp"

namespace gtune {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum FindingId;

constexpr std::int64_t kFrame = 8'000'000;
constexpr std::uint64_t kIn = 0x1000'0000;
constexpr std::uint64_t kOut = 0x2000'0000;

using Step = std::function<void(FakeProgram&, bool fixed)>;

FakeProgram looped(const Step& step, bool fixed = false) {
  FakeProgram program;
  program.repeat(30, [&] { step(program, fixed); });
  return program;
}

std::vector<FindingId> ids_of(const FakeProgram& program) {
  std::vector<FindingId> ids;
  for (const Finding& finding : program.analysis().steady.findings) ids.push_back(finding.id);
  return ids;
}

void expect_found(FindingId planted, const Step& step) {
  const FakeProgram slow = looped(step);
  const FakeProgram fixed = looped(step, true);
  const std::vector<Finding> findings = slow.analysis().steady.findings;
  ASSERT_THAT(findings, Not(IsEmpty()));
  EXPECT_EQ(name(findings.front().id), name(planted));
  EXPECT_NEAR(findings.front().speedup() / (slow.now_us() / fixed.now_us()), 1, 0.15);
  EXPECT_THAT(ids_of(fixed), Not(Contains(planted)));
}

TEST(CallRules, PageableCopiesOutrankTheLinkAndOverlap) {
  expect_found(kPageableCopies, [](FakeProgram& p, bool fixed) {
    p.copy({true, kFrame, !fixed, kIn});
    p.launch("scale", 10);
    p.copy({false, kFrame, !fixed, kOut});
  });
}

TEST(CallRules, SmallCopiesInARow) {
  expect_found(kSmallCopies, [](FakeProgram& p, bool fixed) {
    for (int row = 0; row < (fixed ? 1 : 200); ++row) p.copy({true, fixed ? 200 * 4000 : 4000, true});
    p.launch("scale", 500);
  });
}

TEST(CallRules, SmallCopiesAroundEachKernel) {
  expect_found(kSmallCopies, [](FakeProgram& p, bool fixed) {
    const int items = fixed ? 100 : 1;
    for (int done = 0; done < 100; done += items) {
      p.copy({true, std::int64_t{items} * 8000});
      p.launch("scale", items * 10);
      p.copy({false, std::int64_t{items} * 8000});
    }
  });
}

TEST(CallRules, RoundTrips) {
  expect_found(kRoundTrips, [](FakeProgram& p, bool fixed) {
    for (int stage = 0; stage < 5; ++stage) {
      if (stage == 0 || !fixed) p.copy({true, kFrame, false, stage == 0 ? kIn : kOut});
      p.launch("stage", 50);
      if (stage == 4 || !fixed) p.copy({false, kFrame, false, kOut});
    }
  });
}

TEST(CallRules, ABufferThatTheHostRefillsMakesNoRoundTrip) {
  const auto in_place = [](double refill_us) {
    return ids_of(looped([=](FakeProgram& p, bool /*fixed*/) {
      p.think(refill_us);
      p.copy({true, kFrame, false, kIn});
      p.launch("scale", 50);
      p.copy({false, kFrame, false, kIn});
    }));
  };
  EXPECT_THAT(in_place(0), Contains(kRoundTrips));
  EXPECT_THAT(in_place(600), Not(Contains(kRoundTrips)));
}

TEST(CallRules, BalancedStagesInTurnLackOverlap) {
  expect_found(kNoOverlap, [](FakeProgram& p, bool fixed) {
    const int chunks = fixed ? 8 : 1;
    for (int i = 0; i < chunks; ++i) {
      p.copy({true, 8 * kFrame / chunks, false, 0, 1 + i % 3});
      p.launch("scale", 1300.0 / chunks, 1 + i % 3);
      p.copy({false, 8 * kFrame / chunks, false, 0, 1 + i % 3});
    }
    p.wait();
  });
}

TEST(CallRules, ALightKernelBetweenPinnedCopiesIsTransferBound) {
  expect_found(kTransferBound, [](FakeProgram& p, bool fixed) {
    if (!fixed) p.copy({true, kFrame, false, kIn});
    p.launch("scale", 30);
    if (!fixed) p.copy({false, kFrame, false, kOut});
  });
}

TEST(CallRules, OnlyUploadsThatRepeatTheirDataArePromisedAway) {
  const auto step_with = [](std::string_view table) -> Step {
    return [=](FakeProgram& p, bool fixed) {
      if (!fixed) {
        p.overhead(table, 1);
        p.copy({true, 3 * kFrame, false, kIn});
      }
      p.overhead(kSamplingNewUploads, 1);
      p.copy({true, kFrame, false, kOut});
      p.launch("scale", 30);
    };
  };
  expect_found(kTransferBound, step_with(kSamplingRepeatedUploads));
  EXPECT_THAT(ids_of(looped(step_with(kSamplingNewUploads))), Not(Contains(kTransferBound)));
}

TEST(CallRules, WithoutItsRoundTripsTheHostsWorkHidesBehindTheKernels) {
  expect_found(kRoundTrips, [](FakeProgram& p, bool fixed) {
    p.think(400);
    p.launch("scale", 500);
    if (fixed) return;
    p.copy({false, kFrame, true, kIn});
    p.copy({true, kFrame, true, kIn});
  });
}

TEST(CallRules, SaturatedPcieIsAtItsPeak) {
  const FakeProgram program = looped([](FakeProgram& p, bool /*fixed*/) {
    for (int stream = 1; stream <= 3; ++stream) {
      p.copy({true, kFrame, false, 0, stream});
      p.launch("scale", 20, stream);
    }
  });
  EXPECT_THAT(ids_of(program), testing::ElementsAre(kTransferBound, kAtLimit));
}

std::vector<Finding> findings_on_shared_memory(const FakeProgram& program) {
  Peaks peaks = FakeProgram::peaks();
  peaks[peak::kSharedWithHost] = 64e9;
  return analyse_program(program.trace(), {peaks}, nullptr).steady.findings;
}

TEST(CallRules, AnEmbeddedDeviceThatSharesMemoryIsToldToDropCopiesAndNotToPinOrOverlapThem) {
  for (const bool pageable : {true, false}) {
    const Step step = [=](FakeProgram& p, bool fixed) {
      if (!fixed) p.copy({true, 8 * kFrame, pageable, kIn});
      p.launch("scale", 2000);
      if (!fixed) p.copy({false, 8 * kFrame, pageable, kOut});
      p.wait();
    };
    const FakeProgram slow = looped(step);
    EXPECT_THAT(ids_of(slow), Contains(pageable ? kPageableCopies : kNoOverlap));
    const std::vector<Finding> findings = findings_on_shared_memory(slow);
    ASSERT_EQ(findings.size(), 1);
    EXPECT_THAT(findings.front().advice, HasSubstr("Remove the copies"));
    EXPECT_NEAR(findings.front().speedup() / (slow.now_us() / looped(step, true).now_us()), 1, 0.15);
  }
}

TEST(CallRules, AnEmbeddedDeviceThatSharesMemoryIsNotToldToCopyManagedMemory) {
  const FakeProgram program =
      looped([](FakeProgram& p, bool /*fixed*/) { p.launch_faulting("scale", 500, kFrame, 3000); });
  EXPECT_THAT(ids_of(program), Contains(kPageFaults));
  EXPECT_THAT(findings_on_shared_memory(program), IsEmpty());
}

TEST(CallRules, PageFaults) {
  expect_found(kPageFaults, [](FakeProgram& p, bool fixed) {
    if (!fixed) return p.launch_faulting("scale", 500, kFrame, 3000);
    p.copy({true, kFrame});
    p.launch("scale", 500);
  });
}

TEST(CallRules, AllocationInTheLoop) {
  expect_found(kAllocationOverhead, [](FakeProgram& p, bool fixed) {
    if (!fixed) p.call("cuMemAlloc", 300);
    p.launch("scale", 200);
    p.wait();
    if (!fixed) p.call("cuMemFree", 150);
  });
}

TEST(CallRules, TinyKernelsAreLaunchBound) {
  expect_found(kLaunchBound, [](FakeProgram& p, bool fixed) {
    for (int i = 0; i < (fixed ? 1 : 100); ++i) {
      p.think(8);
      p.launch("scale", fixed ? 200 : 2);
    }
  });
}

TEST(CallRules, WhatTracingAddsToALaunchIsNoSpeedup) {
  const Trace trace = looped([](FakeProgram& p, bool /*fixed*/) { p.launch("scale", 1); }).trace();
  Peaks peaks = FakeProgram::peaks();
  EXPECT_NEAR(analyse_program(trace, {peaks}, nullptr).steady.findings.at(0).speedup(), 4.5, 0.01);
  peaks[peak::kLaunchQueued] = 2;
  EXPECT_NEAR(analyse_program(trace, {peaks}, nullptr).steady.findings.at(0).speedup(), 4.5 - 0.5 * 2, 0.01);
}

TEST(CallRules, AWaitAfterEachKernel) {
  expect_found(kSyncBound, [](FakeProgram& p, bool fixed) {
    for (int i = 0; i < 20; ++i) {
      p.launch("scale", 12);
      if (!fixed) p.wait();
    }
  });
}

TEST(CallRules, RemovingWaitsCannotBeatTheHostsOwnPace) {
  expect_found(kSyncBound, [](FakeProgram& p, bool fixed) {
    for (int i = 0; i < 20; ++i) {
      p.launch("scale", 1);
      if (!fixed) p.wait();
    }
  });
}

TEST(CallRules, AScalarFetchedInEachStepIsAWaitNotASmallCopy) {
  expect_found(kSyncBound, [](FakeProgram& p, bool fixed) {
    for (int i = 0; i < 20; ++i) {
      p.think(10);
      p.launch("loss", 25);
      if (!fixed) p.copy({false, 4, true});
    }
  });
}

TEST(CallRules, BriefHostWorkAfterAWaitIsTheWaitsFault) {
  const Step step = [](FakeProgram& p, bool fixed) {
    p.think(150);
    p.in_function("forward()", [&] { p.launch("loss", 300); });
    if (!fixed) p.in_function("log_loss()", [&] { p.wait(); });
  };
  expect_found(kSyncBound, step);
  EXPECT_EQ(looped(step).analysis().steady.findings.at(0).place.function, "log_loss()");
}

TEST(CallRules, RoundTripsInPlaceDoNotHideThatTheyArePageable) {
  EXPECT_THAT(ids_of(looped([](FakeProgram& p, bool /*fixed*/) {
                p.copy({true, kFrame, true, kIn});
                p.launch("scale", 50);
                p.copy({false, kFrame, true, kIn});
              })),
              testing::ElementsAre(kRoundTrips, kPageableCopies));
}

TEST(CallRules, HostWork) {
  expect_found(kHostBound, [](FakeProgram& p, bool fixed) {
    if (!fixed) p.think(2000);
    p.launch("scale", 500);
    p.wait();
  });
}

TEST(CallRules, HostWorkThatTheGpuHidesCostsNothing) {
  EXPECT_THAT(ids_of(looped([](FakeProgram& p, bool /*fixed*/) {
                p.launch("scale", 3000);
                p.think(2000);
                p.wait();
              })),
              IsEmpty());
}

TEST(CallRules, ConversionKernels) {
  expect_found(kConversionKernels, [](FakeProgram& p, bool fixed) {
    if (!fixed) p.launch("u8ToFloat(unsigned char const*, float*)", 200);
    p.launch("blur(float*)", 300);
  });
}

TEST(CallRules, AProgramThatOnlyConvertsIsNotToldToStop) {
  EXPECT_THAT(ids_of(looped([](FakeProgram& p, bool /*fixed*/) {
                p.launch("transpose(float*)", 200);
                p.launch("check(float*)", 5);
              })),
              IsEmpty());
}

TEST(CallRules, ConversionsAreKnownByWholeWords) {
  for (const char* kernel :
       {"void convert<float, __half>(float const*, __half*)", "float2half_kernel", "cast_f32",
        "ns::hwc_to_chw(int)", "void cudnn::engines::nchwToNhwcKernel<float, true>(int)",
        "cupy_copy__float32_float16",
        "void at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda(at::It&)>(int)"}) {
    EXPECT_TRUE(is_conversion(kernel)) << kernel;
  }
  for (const char* kernel :
       {"broadcast(float*)", "forecast_step", "convolve(float*)", "add_to_total(float*)", "blur(Convert)",
        "ray_cast", "matmul_transpose_b", "sm90_xmma_fprop_f32f32_tf32f32_f32", "mix_f32f32",
        "void at::native::vectorized_elementwise_kernel<4, at::native::LoadWithCast<2> >(int)"}) {
    EXPECT_FALSE(is_conversion(kernel)) << kernel;
  }
}

TEST(CallRules, AFindingNamesItsRangeItsNeighboursAndItsFunction) {
  const FakeProgram program = looped([](FakeProgram& p, bool /*fixed*/) {
    p.in_range("frame", [&] {
      p.in_function("prepare()", [&] { p.copy({true, kFrame / 8, true, kIn}); });
      p.in_range("blur", [&] { p.launch("blur", 50); });
      p.in_range("save", [&] { p.in_function("save()", [&] { p.copy({false, kFrame, true, kOut}); }); });
      p.launch("sharpen", 50);
    });
  });
  const Finding finding = program.analysis().steady.findings.at(0);
  EXPECT_EQ(finding.id, kPageableCopies);
  EXPECT_EQ(
      finding.place,
      (Place{
          .range = "frame/save", .kernel_before = "blur", .kernel_after = "sharpen", .function = "save()"}));
}

TEST(CallRules, HostWorkIsPlacedInTheRangeWhereItHappens) {
  const FakeProgram program = looped([](FakeProgram& p, bool /*fixed*/) {
    p.in_range("decode", [&] { p.think(2000); });
    p.in_range("blur", [&] { p.launch("blur", 50); });
  });
  EXPECT_EQ(program.analysis().steady.findings.at(0).place.range, "decode");
}

TEST(CallRules, WithoutMeasuredPeaksTheGapIsNamed) {
  const FakeProgram program = looped([](FakeProgram& p, bool /*fixed*/) {
    p.copy({true, kFrame, true, kIn});
    p.launch("scale", 10);
  });
  const Explanation explanation = analyse_program(program.trace(), {Peaks{}}, nullptr).steady;
  EXPECT_THAT(explanation.findings, IsEmpty());
  EXPECT_THAT(explanation.unjudged, Contains(HasSubstr("pageable-copies")));
}

TEST(CallRules, OnlyAClockThatIsHeldDownIsThrottled) {
  Trace trace = looped([](FakeProgram& p, bool /*fixed*/) { p.launch("scale", 1000); }).trace();
  const auto findings_with = [&](const char* reasons) {
    trace.gpus[0].top_clock_mhz = 2000;
    trace.gpus[0].clocks = {{5'000'000, {1500, 0, reasons}}, {15'000'000, {1500, 0, reasons}}};
    return analyse_program(trace, {FakeProgram::peaks()}, nullptr).steady.findings;
  };
  EXPECT_THAT(findings_with(""), IsEmpty());
  const Finding finding = findings_with("power-cap").at(0);
  EXPECT_EQ(finding.id, kThrottled);
  EXPECT_NEAR(finding.speedup(), 2000.0 / 1500, 0.01);
}

}  // namespace
}  // namespace gtune
