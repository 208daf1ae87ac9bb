// Rules that read a program's lines and operators, on emulated timelines whose fixed versions are known.
#include <gmock/gmock.h>

#include "profiler/analysis/roofline.hpp"
#include "tests/profiler/analysis/fake_program.hpp"

namespace gtune::scripts {
namespace {

using enum FindingId;
using enum Framework;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

constexpr std::int64_t kImage = 20'000'000;

CallSite line(int number, Framework framework, const std::string& framework_operator = "",
              const std::string& function = "step") {
  return {function + " at train.py:" + std::to_string(number),
          {"train.py", number},
          framework,
          framework_operator};
}

FakeProgram loop(const std::function<void(FakeProgram&)>& step) {
  FakeProgram program;
  program.repeat(30, [&] { step(program); });
  program.wait();
  return program;
}

std::vector<Finding> findings_of(const FakeProgram& program) { return program.analysis().steady.findings; }

auto has(FindingId id) { return Contains(Field(&Finding::id, id)); }

/// A kernel of 1 ms, a download at line 10, the host's work at line 11, and an upload from another buffer.
FakeProgram through_host(Framework framework, double work_us, const CallSite& upload,
                         std::string_view sampled = "") {
  return loop([&](FakeProgram& p) {
    p.move_to(line(9, framework));
    p.launch("filter", 1000);
    p.move_to(line(10, framework));
    p.copy({false, kImage, true, 0x1000});
    p.move_to(line(11, kNone));
    p.think_in_script(work_us);
    p.move_to(upload);
    if (!sampled.empty()) p.overhead(sampled, 1);
    p.copy({true, kImage, true, framework == kNone ? 0x1000U : 0x2000U});
  });
}

TEST(TripsThroughCode, AnUploadBeforeItsDownloadIsTheNextInput) {
  for (const Framework framework : {kPyTorch, kCupy, kJax, kNone}) {
    EXPECT_THAT(findings_of(through_host(framework, 900, line(12, framework))), has(kRoundTrips));
    EXPECT_THAT(findings_of(through_host(framework, 900, line(8, framework))), Not(has(kRoundTrips)));
  }
}

TEST(TripsThroughCode, InAnotherFunctionTheSampledBytesDecide) {
  const CallSite load = line(3, kCupy, "cupy.asarray", "load");
  const Finding first = findings_of(through_host(kCupy, 0, load, kSamplingReturnedUploads)).at(0);
  EXPECT_EQ(first.id, kRoundTrips);
  EXPECT_NEAR(first.speedup(), 5, 0.3);
  EXPECT_THAT(findings_of(through_host(kCupy, 0, load, kSamplingUnrelatedUploads)), Not(has(kRoundTrips)));
}

TEST(TripsThroughCode, LightWorkInBetweenIsToBeKept) {
  const Finding first = findings_of(through_host(kNone, 900, line(12, kNone))).at(0);
  EXPECT_EQ(first.id, kRoundTrips);
  EXPECT_THAT(first.advice, HasSubstr("must be kept"));
}

TEST(TripsThroughCode, HeavyWorkInBetweenIsTheCauseAndTakesItsCopiesWithIt) {
  for (const Framework framework : {kPyTorch, kNone}) {
    const std::vector<Finding> findings = findings_of(through_host(framework, 10'000, line(12, framework)));
    EXPECT_EQ(findings.at(0).id, kHostBound);
    // Without the copies' 4 ms, it could be no more than 3.
    EXPECT_GT(findings.at(0).speedup(), 9);
    EXPECT_THAT(findings, Not(has(kRoundTrips)));
  }
}

TEST(Staging, InCupysAsarrayIsThePriceOfPageableMemory) {
  const auto first_with = [](const CallSite& busy) {
    return findings_of(loop([&](FakeProgram& p) {
             p.move_to(busy);
             p.think_in_script(4000);
             p.move_to(line(5, kCupy, "cupy.asarray"));
             p.copy({true, kImage, false, 0x1000});
             p.move_to(line(6, kCupy));
             p.launch("filter", 100);
           }))
        .at(0)
        .id;
  };
  EXPECT_EQ(first_with(line(5, kCupy, "cupy.asarray")), kPageableCopies);
  EXPECT_EQ(first_with(line(5, kNone)), kHostBound);
}

FakeProgram with_softmax(const std::string& product, const std::string& framework_operator,
                         const std::string& second = "_nn") {
  return loop([&](FakeProgram& p) {
    p.move_to(line(20, kPyTorch, framework_operator));
    p.launch(product, 200);
    p.move_to(line(21, kPyTorch, "aten::softmax"));
    p.launch("softmax_warp_forward<Half>", 600);
    p.move_to(line(22, kPyTorch, framework_operator));
    p.launch(product + second, 200);
    p.move_to(line(23, kPyTorch, "aten::linear"));
    p.launch("nvjet_linear", 200);
  });
}

TEST(Attention, IsASoftmaxBetweenProductsOfData) {
  const Finding first = findings_of(with_softmax("nvjet_hsh", "aten::matmul")).at(0);
  EXPECT_EQ(first.id, kUnfusedKernels);
  EXPECT_NEAR(first.speedup(), 3, 0.1);
  EXPECT_EQ(first.place.source.line, 21);
  EXPECT_THAT(first.advice, HasSubstr("scaled_dot_product_attention"));
  EXPECT_THAT(findings_of(with_softmax("nvjet_hsh", "aten::linear")), Not(has(kUnfusedKernels)));
  EXPECT_THAT(findings_of(with_softmax("nvjet_hsh", "aten::matmul", "")), Not(has(kUnfusedKernels)));
}

TEST(Attention, IsNotPromisedWhereTheFusedKernelWouldLoseTf32) {
  EXPECT_THAT(findings_of(with_softmax("sm90_xmma_gemm_f32f32_tf32f32", "aten::matmul")),
              Not(has(kUnfusedKernels)));
}

TEST(Waits, AnOperatorThatWaitsAlsoOwnsItsLaunchesAndRulesOutAGraph) {
  const auto step = [](bool masked) {
    return loop([=](FakeProgram& p) {
      for (int i = 0; i < (masked ? 6 : 2); ++i) {
        p.move_to(i < 2 ? line(30, kPyTorch, "aten::mul") : line(31, kPyTorch, "aten::index"));
        p.think(10);
        p.launch("kernel" + std::to_string(i), 2);
      }
      if (masked) p.copy({false, 4, false, 0x1000});
    });
  };
  const std::vector<Finding> findings = findings_of(step(true));
  EXPECT_EQ(findings.at(0).id, kSyncBound);
  EXPECT_NEAR(findings.at(0).speedup() * step(false).now_us() / step(true).now_us(), 1, 0.2);
  EXPECT_THAT(findings, Not(has(kLaunchBound)));
}

TEST(Allocations, ARareOneIsNotBlamedForAScriptsSlowLaunches) {
  int step = 0;
  EXPECT_THAT(findings_of(loop([&](FakeProgram& p) {
                p.move_to(line(7, kPyTorch, "aten::add"));
                if (++step == 15) p.call("cudaMalloc", 20);
                p.think(step % 2 == 0 ? 300 : 0);
                p.launch("add", 100);
              })),
              Not(has(kAllocationOverhead)));
}

TEST(HostsPace, LimitsWhatAFasterKernelCanSave) {
  const auto speedup = [](double think_us) {
    const FakeProgram program = loop([=](FakeProgram& p) {
      p.repeat(10, [&] {
        p.think(think_us);
        p.launch_grid("ampere_sgemm_128x64_nn", 100, 80'000);
      });
    });
    return findings_of(program).at(0).speedup();
  };
  EXPECT_GT(speedup(0), 4.5);
  EXPECT_LT(speedup(40), 3);
}

TEST(Batching, IsAdvisedOnlyIfTheTinyGridsAddUpToAnotherKernels) {
  const auto first_with = [](std::int64_t blocks) {
    return findings_of(loop([=](FakeProgram& p) {
             for (int item = 0; item < 99; ++item) p.launch_grid("advance", 1, 1);
             p.launch_grid("measure", 1, blocks);
           }))
        .at(0);
  };
  EXPECT_THAT(first_with(99).advice, HasSubstr("make them one launch"));
  EXPECT_NEAR(first_with(99).speedup(), 50, 5);
  EXPECT_THAT(first_with(1).advice, Not(HasSubstr("make them one launch")));
  EXPECT_LT(first_with(1).speedup(), 5);
}

TEST(Batching, IsAdvisedOnlyIfEachLaunchHasBuffersOfItsOwn) {
  for (const bool is_chained : {false, true}) {
    Trace trace = loop([](FakeProgram& p) {
                    p.repeat(50, [&] { p.launch_grid("step(float const*, float*)", 1, 1); });
                  }).trace();
    for (std::uint64_t item = 0; item < 50; ++item)
      trace.operands.push_back({{0, 100 + item}, {1, (is_chained ? 101 : 900) + item}});
    for (std::uint64_t launch = 0; TraceEvent & call : trace.events) {
      if (trace.label_of(call).name == "cudaLaunchKernel") call.memory = 1 + launch++ % 50;
    }
    const Finding first = analyse_program(trace, {FakeProgram::peaks()}, nullptr).steady.findings.at(0);
    EXPECT_NE(testing::Value(first.advice, HasSubstr("make them one launch")), is_chained);
  }
}

}  // namespace
}  // namespace gtune::scripts
