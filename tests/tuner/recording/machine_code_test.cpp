// What gtune reads in the code that nvcc makes of known source.
#include "common/child.hpp"
#include "profiler/capture/code/annotated_cubin.hpp"
#include "tests/tuner/recording/injected.hpp"

#include <random>

namespace gtune {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsSupersetOf;

constexpr const char* kSource = R"(#include <mma.h>
__global__ void blur(float* image) { image[threadIdx.x] /= image[threadIdx.x + 32]; }
__device__ void count(int* bin) {
  atomicAdd(bin, threadIdx.x);
}
extern "C" __global__ void mix(const char* a, const short* b, float4* c, int* bins, float* f, int n) {
  __shared__ int tile[64];
  int own[64];
  const int i = threadIdx.x;
  tile[i] = a[i];
  __syncthreads();
  atomicAdd(tile + b[i], 2);
  c[i] = c[i + 99];
  count(bins + i);
  f[i] = f[i + 99] * 0.1;
#pragma unroll 1
  for (int j = 0; j < n; ++j) {
#pragma unroll 1
    for (int k = 0; k < j; ++k)
      own[k] = bins[k];
    f[j] = __sinf(f[j]);
  }
  bins[i] = own[n] + __shfl_down_sync(~0U, i, 1);
}
extern "C" __global__ void product(const half* a, float* c) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> x;
  fragment<matrix_b, 16, 16, 16, half, col_major> y;
  fragment<accumulator, 16, 16, 16, float> z{};
  load_matrix_sync(x, a, 16);
  load_matrix_sync(y, a, 16);
  mma_sync(z, x, y, z);
  store_matrix_sync(c, z, 16, mem_row_major);
}
extern "C" __global__ void late_use(const float* in, float* out) {
  const float value = in[threadIdx.x];
  out[threadIdx.x] = value * 3;
}
extern "C" __global__ void power(const double* in, double* out) {
  const double value = pow(in[threadIdx.x], in[99]);
  __syncthreads();
  out[threadIdx.x] = value;
}
)";

class Compiled : public Injected {
 protected:
  std::string cubin_for(int architecture, const std::string& flag = "-lineinfo") const {
    const ToolResult result = run_tool({NVCC, "-cubin", flag, "-arch=sm_" + std::to_string(architecture),
                                        "-o", path(), folder_.write("k.cu", kSource)});
    EXPECT_TRUE(result.succeeded) << result.output;
    return content_of(path());
  }

  [[nodiscard]] std::string path() const { return folder_ / "k.cubin"; }

 private:
  ScratchFolder folder_;
};

/// As "load of 4 in 2 loops at k.cu:20".
std::vector<std::string> described(const KernelCode& code) {
  std::vector<std::string> texts;
  for (const InstructionGroup& group : code) {
    texts.push_back(std::string{name(group.operation)} +
                    (group.bytes > 0 ? " of " + std::to_string(group.bytes) : "") +
                    (group.loop_depth > 0 ? " in " + std::to_string(group.loop_depth) + " loops" : "") +
                    " at " + group.source.text());
  }
  return texts;
}

class MachineCodeOf : public Compiled, public testing::WithParamInterface<int> {};

TEST_P(MachineCodeOf, InstructionsHaveTheirKindWidthLoopsAndLine) {
  const std::string cubin = cubin_for(GetParam());
  const AnnotatedCubin annotated{cubin};
  EXPECT_THAT(
      described(annotated.code_of("mix")),
      IsSupersetOf({"load of 1 at k.cu:10", "shared at k.cu:10", "cooperation at k.cu:11",
                    "load of 2 at k.cu:12", "shared-atomic at k.cu:12", "load of 16 at k.cu:13",
                    "store of 16 at k.cu:13", "atomic at k.cu:4", "float-to-double at k.cu:15",
                    "double at k.cu:15", "load of 4 in 2 loops at k.cu:20", "local in 2 loops at k.cu:20",
                    "special in 1 loops at k.cu:21", "cooperation at k.cu:23"}));
  const KernelCode mix = annotated.code_of("mix");
  EXPECT_EQ(std::ranges::find(mix, Operation::kAtomic, &InstructionGroup::operation)->in_kernel.text(),
            "k.cu:14");
  EXPECT_THAT(described(annotated.code_of("product")), Contains("tensor at k.cu:32"));
  EXPECT_FALSE(has_independent_threads(annotated.code_of("mix")));
  EXPECT_TRUE(has_independent_threads(annotated.code_of("_Z4blurPf")));

  // A wait for memory belongs to the load, and not to the product that needs its result.
  std::vector<PcSamples> samples;
  const MachineCode code{cubin};
  const auto instructions =
      code.instructions_of(*std::ranges::find(code.functions(), "late_use", &CubinSymbol::name));
  const auto product =
      std::ranges::find(instructions, Operation::kFloat, &Instruction::operation) - instructions.begin();
  for (const char* reason : {"long_scoreboard", "wait"})
    samples.push_back({0, "late_use", product * kInstructionBytes, reason, 7});
  KernelCode sampled = annotated.code_of("late_use", samples);
  std::erase_if(sampled, [](const InstructionGroup& group) { return group.samples.empty(); });
  ASSERT_THAT(described(sampled), ElementsAre("load of 4 at k.cu:36", "float at k.cu:37"));
  EXPECT_EQ(sampled[0].samples, (StallSamples{{"long_scoreboard", 7}}));

  // The helper that computes pow lies after the kernel's last line.
  const CubinSymbol& power = *std::ranges::find(code.functions(), "power", &CubinSymbol::name);
  const std::size_t in_helper = power.contents.size() / kInstructionBytes - 60;
  KernelCode helper = annotated.code_of("power", {{0, "power", in_helper * kInstructionBytes, "wait", 7}});
  std::erase_if(helper, [](const InstructionGroup& group) { return group.samples.empty(); });
  EXPECT_EQ(helper.at(0).source.text(), "k.cu:40");
}

INSTANTIATE_TEST_SUITE_P(Each, MachineCodeOf, testing::Values(75, 86, 90, 100, 120));

TEST_F(Compiled, ADamagedCubinGivesLessButDoesNoHarm) {
  const std::string whole = cubin_for(90);
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the test must be repeatable.
  for (int round = 0; round < 300; ++round) {
    std::string cubin = whole;
    for (int byte = 0; byte < 40; ++byte) cubin[random() % cubin.size()] = static_cast<char>(random());
    for (const InstructionGroup& group : AnnotatedCubin{cubin}.code_of("mix")) EXPECT_GT(group.count, 0);
  }
  EXPECT_THAT(AnnotatedCubin{std::string_view{whole}.substr(0, 999)}.functions(), IsEmpty());
}

TEST_F(Compiled, ATraceHasTheCodeAndTheOperandsOfWhatRan) {
  for (const bool has_lines : {false, true}) {
    cubin_for(90, has_lines ? "-lineinfo" : "-O2");
    const Trace trace =
        play({"start", "load-module", "launch-on-buffer"}, {.environment = {"FAKE_CUBIN=" + path()}}).trace;
    ASSERT_THAT(trace.code, ElementsAre(testing::Key("blur(float*)")));
    EXPECT_THAT(described(trace.code.begin()->second),
                Contains(has_lines ? "store of 4 at k.cu:2" : "store of 4 at :0"));
    EXPECT_THAT(trace.operands.at(events_of(trace, Activity::kApiCall, "cuLaunchKernel").at(0).memory),
                ElementsAre(Operand{0, 0x7f00'0000'0100}));
  }
}

TEST_F(Compiled, KernelsOfOneNameMayHaveOtherParameters) {
  cubin_for(90);
  for (const char* step : {"namesakes", "namesakes-in-turn"}) {
    const Profile profile = play({"start", "load-module", step}, {.environment = {"FAKE_CUBIN=" + path()}});
    ASSERT_EQ(profile.ending.exit_status, 0) << step;
    std::vector<std::size_t> counts;
    for (const TraceEvent& call : events_of(profile.trace, Activity::kApiCall, "cuLaunchKernel"))
      counts.push_back(profile.trace.operands.at(call.memory).size());
    EXPECT_THAT(counts, ElementsAre(2, 1)) << step;
  }
}

}  // namespace
}  // namespace gtune
