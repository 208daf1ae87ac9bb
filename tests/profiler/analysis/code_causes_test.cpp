// Causes that rest on machine code, operands, streams and frameworks, on emulated timelines.
#include <gmock/gmock.h>

#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"
#include "profiler/analysis/kernel_findings.hpp"
#include "profiler/analysis/roofline.hpp"
#include "tests/profiler/analysis/fake_program.hpp"

namespace gtune {
namespace {

using enum FindingId;
using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr std::int64_t kManyBlocks = 80'000;
constexpr const char* kProduct = "ampere_sgemm_128x64_nn";

auto has_finding(FindingId id) { return Contains(Field(&Finding::id, id)); }

std::vector<Finding> findings_in(const Trace& trace) {
  Peaks peaks = FakeProgram::peaks();
  peaks[peak::kMemory] = 2000;
  peaks[peak::kTopClock] = 1500;
  return analyse_program(trace, {peaks}, nullptr).steady.findings;
}

/// Twenty iterations, in each of which every kernel takes a millisecond.
Trace loop_of(const std::vector<std::string>& kernels) {
  FakeProgram program;
  program.repeat(20, [&] {
    for (const std::string& kernel : kernels) program.launch_grid(kernel, 1000, kManyBlocks);
  });
  return program.trace();
}

/// Calls `change` with the call that launched each run of the kernel.
void for_each_launch(Trace& trace, std::string_view kernel, const std::function<void(TraceEvent&)>& change) {
  for (const TraceEvent& run : trace.events) {
    if (trace.label_of(run).name != kernel) continue;
    for (TraceEvent& call : trace.events) {
      if (call.correlation == run.correlation && trace.activity_of(call) == Activity::kApiCall) change(call);
    }
  }
}

void launch_from(Trace& trace, std::string_view kernel, Framework framework, int line) {
  trace.sites.push_back({"step at train.py:" + std::to_string(line), {"train.py", line}, framework});
  for_each_launch(trace, kernel,
                  [&](TraceEvent& call) { call.site = static_cast<std::uint32_t>(trace.sites.size() - 1); });
}

KernelCode elementwise_code(int bytes) {
  return {{.source = {"k.cu", 7}, .operation = Operation::kLoad, .bytes = bytes, .count = 1},
          {.source = {"k.cu", 7}, .operation = Operation::kStore, .bytes = bytes, .count = 1}};
}

/// Four kernels, each of which reads the first buffer of its pair and writes the second.
Trace chain_through(const std::array<std::pair<std::uint64_t, std::uint64_t>, 4>& buffers,
                    double host_us = 0) {
  const std::vector<std::string> kernels{"a(float const*, float*)", "b(float const*, float*)",
                                         "c(float const*, float*)", "d(float const*, float*)"};
  FakeProgram program;
  program.repeat(20, [&] {
    for (const std::string& kernel : kernels) {
      program.think(host_us);
      program.launch_grid(kernel, 10, kManyBlocks);
    }
  });
  Trace trace = program.trace();
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    trace.code[kernels[i]] = elementwise_code(4);
    trace.operands.push_back({{0, buffers.at(i).first}, {1, buffers.at(i).second}});
    for_each_launch(trace, kernels[i], [&](TraceEvent& call) { call.memory = i + 1; });
  }
  return trace;
}

TEST(Fusion, AChainOfFourSavesSixOfItsEightPassesOverMemory) {
  const Finding first = findings_in(chain_through({{{1, 2}, {2, 3}, {3, 4}, {4, 5}}})).at(0);
  EXPECT_EQ(first.id, kUnfusedKernels);
  EXPECT_NEAR(first.speedup(), 4, 0.1);
}

TEST(Fusion, OfConversionsAroundOneKernelIsLeftToTheirOwnFinding) {
  Trace trace = chain_through({{{1, 2}, {2, 3}, {3, 4}, {4, 5}}});
  for (EventLabel& label : trace.labels) {
    if (label.activity != Activity::kKernel || label.name.starts_with('b')) continue;
    label.name = "convert_" + label.name;
    trace.code[label.name] = elementwise_code(4);
  }
  const std::vector<Finding> findings = findings_in(trace);
  EXPECT_EQ(findings.at(0).id, kConversionKernels);
  EXPECT_THAT(findings, Not(has_finding(kUnfusedKernels)));
}

TEST(Fusion, KernelsOnDataOfTheirOwnGainNothing) {
  EXPECT_THAT(findings_in(chain_through({{{1, 2}, {3, 4}, {5, 6}, {7, 8}}})),
              Not(has_finding(kUnfusedKernels)));
}

TEST(Fusion, KernelsWhoseThreadsCooperateEndAChain) {
  Trace trace = chain_through({{{1, 2}, {2, 3}, {3, 4}, {4, 5}}});
  for (const char* kernel : {"b(float const*, float*)", "d(float const*, float*)"})
    trace.code[kernel].push_back({.operation = Operation::kCooperation, .count = 1});
  EXPECT_THAT(findings_in(trace), Not(has_finding(kUnfusedKernels)));
}

TEST(Fusion, AlsoSavesTheGapsBetweenTheLaunchesOfAChain) {
  const Finding first = findings_in(chain_through({{{1, 2}, {2, 3}, {3, 4}, {4, 5}}}, 15)).at(0);
  EXPECT_EQ(first.id, kUnfusedKernels);
  // One of four kernels and one of four gaps are left.
  EXPECT_NEAR(first.speedup(), 4, 0.2);
}

TEST(Advice, IsInTheTermsOfTheFrameworkThatLaunchedTheWork) {
  for (const auto& [framework, remedy] : {std::pair{Framework::kPyTorch, "torch.compile"},
                                          {Framework::kCupy, "cupy.fuse"},
                                          {Framework::kJax, "jax.jit"}}) {
    Trace trace = chain_through({{{1, 2}, {2, 3}, {3, 4}, {4, 5}}});
    launch_from(trace, "a(float const*, float*)", framework, 12);
    const Finding first = findings_in(trace).at(0);
    EXPECT_THAT(first.advice, AllOf(HasSubstr(remedy), HasSubstr("last bit")));
    EXPECT_EQ(first.place.source.text(), "train.py:12");
  }
}

TEST(TensorCores, AllProductsAddUpToOneFindingThatNamesThePrecisionItCosts) {
  Trace trace = loop_of({kProduct, "ampere_sgemm_64x32_tn"});
  launch_from(trace, kProduct, Framework::kPyTorch, 30);
  const std::vector<Finding> findings = findings_in(trace);
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].id, kNoTensorCores);
  // Either kernel alone could not give 2.
  EXPECT_GT(findings[0].speedup(), 5);
  EXPECT_THAT(findings[0].advice, AllOf(HasSubstr("set_float32_matmul_precision"), HasSubstr("digits")));
}

TEST(TensorCores, AreNotPromisedWhereTheGpuHasNoneOrTheProductUsesThem) {
  for (const auto& [name, capability] : {std::pair{"Tesla P100", 60}, {"NVIDIA GeForce GTX 1660", 75}}) {
    Trace trace = loop_of({kProduct});
    trace.gpus[0].device.name = name;
    trace.gpus[0].device.compute_capability = capability;
    EXPECT_THAT(findings_in(trace), Not(has_finding(kNoTensorCores))) << name;
  }
  EXPECT_THAT(findings_in(loop_of({"sm90_xmma_gemm_f32f32_tf32f32_f32_nn_n"})), IsEmpty());
}

TEST(LibraryKernels, AreToldByTheirOwnNameAndNotByTheirArguments) {
  for (const char* name :
       {kProduct, "void at::native::vectorized_elementwise_kernel<4, Add>(int, Add)",
        "void cub::DeviceReduceKernel<my::Sum>(float*)", "cupy_add__float32_float32_float32",
        "std::enable_if<true, void>::type internal::gemvx::kernel<int, float>(int)"})
    EXPECT_TRUE(is_library_kernel(name)) << name;
  for (const char* name : {"rotate(thrust::complex<float>*)", "void fill<cutlass::half_t>(void*)",
                           "my_sgemm_tiled", "compare_with_cublas(float*)"})
    EXPECT_FALSE(is_library_kernel(name)) << name;
}

TEST(MachineCode, ShowsNarrowAccessesWithoutCounters) {
  FakeProgram program;
  // Its 41 MB would take 20 µs.
  program.repeat(20, [&] { program.launch_grid("invert", 60, kManyBlocks); });
  Trace trace = program.trace();
  trace.code["invert"] = elementwise_code(1);
  const Finding first = findings_in(trace).at(0);
  EXPECT_EQ(first.id, kNarrowAccesses);
  EXPECT_EQ(first.place.source.text(), "k.cu:7");
  EXPECT_NEAR(first.speedup(), 2.9, 0.2);
  trace.code["invert"] = elementwise_code(4);
  EXPECT_THAT(findings_in(trace), Not(has_finding(kNarrowAccesses)));
}

TEST(MachineCode, ShowsAtomicsThatTakeTooLongForSpreadAddresses) {
  for (const double time_us : {20'000.0, 600.0}) {
    FakeProgram program;
    program.repeat(20, [&] { program.launch_grid("tally", time_us, kManyBlocks); });
    Trace trace = program.trace();
    trace.code["tally"] = {{.operation = Operation::kLoad, .bytes = 4, .count = 1},
                           {.operation = Operation::kAtomic, .count = 1}};
    EXPECT_EQ(testing::Value(findings_in(trace), has_finding(kAtomicContention)), time_us > 600);
  }
}

TEST(MachineCode, FunctionsInDoubleShrinkInFloatButPlainArithmeticDoesNot) {
  KernelCode code{{.source = {"k.cu", 3}, .operation = Operation::kDouble, .count = 40}};
  EXPECT_EQ(instructions_left_in_float(code), 1);
  code.push_back({.source = {"k.cu", 3}, .operation = Operation::kSpecial, .count = 1});
  EXPECT_LT(instructions_left_in_float(code), 0.5);
  code[0].loop_depth = 1;
  EXPECT_EQ(instructions_left_in_float(code), 1);
}

TEST(PageFaults, APauseAmongTheHostsFaultsIsNoHostWork) {
  FakeProgram program;
  program.repeat(10, [&] {
    program.launch_faulting("trade", 10, 1 << 20, 1000);
    program.wait();
    for (int fault = 0; fault < 3; ++fault) {
      program.think(fault > 0 ? 4000 : 0);
      program.fault_on_host(4096);
    }
  });
  const std::vector<Finding> findings = findings_in(program.trace());
  EXPECT_EQ(findings.at(0).id, kPageFaults);
  EXPECT_THAT(findings, Not(has_finding(kHostBound)));
}

TEST(PageFaults, ArePlacedAtTheHostsLineThatTouchesTheMemory) {
  FakeProgram program;
  program.repeat(10, [&] {
    program.launch_faulting("trade", 10, 1 << 20, 1000);
    program.wait();
    program.overhead(kHostFault, 0);
    program.fault_on_host(4096);
  });
  Trace trace = program.trace();
  launch_from(trace, "trade", Framework::kNone, 20);
  EXPECT_EQ(findings_in(trace).at(0).place.source.line, 20);
  trace.sites.push_back({"book at stock.cu:7", {"stock.cu", 7}});
  for (TraceEvent& event : trace.events) {
    if (trace.label_of(event).name == kHostFault)
      event.site = static_cast<std::uint32_t>(trace.sites.size() - 1);
  }
  EXPECT_EQ(findings_in(trace).at(0).place.source.text(), "stock.cu:7");
}

TEST(Lines, GetTheOperatorsOfCupyAndJaxFromKernelsAndRanges) {
  FakeProgram program;
  program.launch("cupy_exp__float32_float32", 30);
  program.in_range("Thunk:#name=jit(step)/tanh,hlo_op=fusion#", [&] { program.launch("fusion", 20); });
  program.launch("own", 10);
  Trace trace = program.trace();
  for (const char* kernel : {"cupy_exp__float32_float32", "fusion", "own"})
    launch_from(trace, kernel, Framework::kJax, 5);
  std::vector<std::string> operators;
  for (const LineTotal& line : totals_of(LinkedTrace{trace}).lines)
    operators.push_back(line.site.framework_operator);
  EXPECT_THAT(operators, testing::ElementsAre("cupy.exp", "jit(step)/tanh", ""));
}

TEST(Lines, BankConflictsLieWhereResultsAreSlowAndNotWhereAccessesQueue) {
  const KernelCode code{
      {.source = {"k.cu", 3}, .operation = Operation::kShared, .count = 1, .samples = {{"mio_throttle", 90}}},
      {.source = {"k.cu", 9},
       .operation = Operation::kShared,
       .count = 1,
       .samples = {{"short_scoreboard", 10}}}};
  EXPECT_EQ(hottest_line(code).line, 3);
  EXPECT_EQ(hottest_line(code, {}, "short_scoreboard").line, 9);
}

TEST(Conversions, AKernelThatCastsShadowsIsNone) {
  EXPECT_THAT(findings_in(loop_of({"shade", "cast_shadows"})), Not(has_finding(kConversionKernels)));
  EXPECT_THAT(findings_in(loop_of({"shade", "cast_to_half"})), has_finding(kConversionKernels));
}

/// Four streams take turns with a fifth, whose short kernel follows each of theirs.
Trace streams_in_turn(bool fifth_is_default) {
  FakeProgram program;
  program.repeat(10, [&] {
    program.repeat(4, [&] {
      program.launch_grid("solve", 1000, 4);
      program.launch_grid("log", 10, 1);
    });
    program.wait();
  });
  Trace trace = program.trace();
  const auto first = static_cast<std::uint32_t>(trace.lanes.size());
  for (int stream = 0; stream < 4; ++stream) trace.lanes.push_back({0, 0, 20 + stream});
  trace.lanes[first - 1].is_default_stream = fifth_is_default;
  for (std::uint32_t turn = 0; TraceEvent & event : trace.events) {
    if (trace.label_of(event).name == "solve") event.lane = first + turn++ % 4;
  }
  launch_from(trace, "log", Framework::kNone, 55);
  return trace;
}

TEST(DefaultStream, IsBlamedBeforeTheSmallGridsThatItKeepsApart) {
  const Finding first = findings_in(streams_in_turn(true)).at(0);
  EXPECT_EQ(first.id, kSerializedStreams);
  EXPECT_NEAR(first.speedup(), 4, 0.2);
  EXPECT_EQ(first.place.source.line, 55);
  EXPECT_THAT(findings_in(streams_in_turn(false)), Not(has_finding(kSerializedStreams)));
}

TEST(Unjudged, AKernelThatWasNotCountedIsNotBlamedOnTheGpu) {
  const CounterReport of_other_kernels;
  EXPECT_THAT(analyse_program(loop_of({"blur"}), {FakeProgram::peaks()}, &of_other_kernels).steady.unjudged,
              Contains(HasSubstr("name them with --kernel")));
}

}  // namespace
}  // namespace gtune
