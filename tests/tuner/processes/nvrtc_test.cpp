// The real compiler, through the pool.
#include "kernels/built_in.hpp"
#include "kernels/probes/probes.hpp"
#include "kernels/runtime/dry_backend.hpp"
#include "kernels/smooth/family.hpp"
#include "tests/db/scratch.hpp"
#include "tests/families/test_families.hpp"
#include "tuner/compile/compile_pool.hpp"
#include "tuner/compile/kernel_builder.hpp"
#include "tuner/devices/devices.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Nvrtc : public testing::Test {
 protected:
  Build build_with(const SourceTree& sources, int architecture, const KernelBuilder::Kernels& kernels) {
    KernelBuilder builder{pool, sources, architecture};
    return builder.build(builder.keys(kernels));
  }

  void expect_to_compile(const SourceTree& sources, int architecture, const KernelBuilder::Kernels& kernels) {
    const Build build = build_with(sources, architecture, kernels);
    ASSERT_EQ(build.status, Status::kOk) << build.log;
    ASSERT_EQ(build.code.size(), kernels.size());
    for (const Cubin& cubin : build.code)
      EXPECT_THAT(cubin.image, StartsWith("\177ELF")) << cubin.kernels.at(0);
    for (const KernelReport& report : build.reports) {
      EXPECT_GT(report.registers.value_or(0), 0) << report.name;
      EXPECT_TRUE(report.spill_bytes) << report.name;
    }
  }

  Build build_text(std::string_view text, const std::string& expression, int architecture = 90) {
    const SourceTree sources{{{"kernel.cuh", text}}};
    return build_with(sources, architecture, {{"kernel.cuh", expression}});
  }

  ScratchFolder cache;
  CompilePool pool{{sibling_program("gtune-compiler")},
                   CubinCache{cache.path()},
                   std::min(usable_cores(), 8),
                   Seconds{300}};
};

class NvrtcFor : public Nvrtc, public testing::WithParamInterface<int> {};

TEST_P(NvrtcFor, CompilesEachVariantOfSmoothInEachArithmetic) {
  const Family& family = smooth::family();
  const DeviceInfo gpu = nominal_gpu(GetParam());
  // The whole-image variants need a small image, and few rounds compile soonest.
  const WorkloadAxes axes{
      {{64, 64}}, {{"rounds", {2}}, {"arithmetic", {"rounded", "matlab"}}}, pixel_types(), {1}};
  KernelBuilder::Kernels kernels;
  for (const Workload& workload : combine(family, axes)) {
    for (const VariantSpace& variant : family.space(workload, gpu)) {
      const std::vector<Config> valid = enumerate({variant}, {}).valid;
      ASSERT_FALSE(valid.empty()) << variant.name << " for " << to_text(workload);
      const auto needed = needs_of(family.job(workload, valid.front()), gpu_of(gpu)).kernels;
      ASSERT_FALSE(needed.empty());
      kernels.insert(kernels.end(), needed.begin(), needed.end());
    }
  }

  expect_to_compile(family.sources(), GetParam(), kernels);
}

TEST_P(NvrtcFor, CompilesEachVariantOfTheOtherFamiliesInEachPrecision) {
  const DeviceInfo gpu = nominal_gpu(GetParam());
  for (const Family* family : built_in_families()) {
    if (family == &smooth::family()) continue;
    // Short segments, and a filter that has factors, leave no variant out.
    const WorkloadAxes axes{
        {{8, 8}, {640, 480}}, {{"filter", {"gaussian:0.5"}}}, family->description().precisions, {1}};
    KernelBuilder::Kernels kernels;
    std::map<std::string, int> workloads_by_variant;
    for (const Workload& workload : combine(*family, axes)) {
      for (const VariantSpace& variant : family->space(workload, gpu)) {
        const std::vector<Config> valid = enumerate({variant}, {}).valid;
        workloads_by_variant[variant.name] += valid.empty() ? 0 : 1;
        if (valid.empty()) continue;
        const auto needed = needs_of(family->job(workload, valid.front()), gpu_of(gpu)).kernels;
        kernels.insert(kernels.end(), needed.begin(), needed.end());
      }
    }
    EXPECT_THAT(workloads_by_variant, testing::Each(testing::Pair(testing::_, testing::Gt(0))))
        << family->name();
    expect_to_compile(family->sources(), GetParam(), kernels);
  }
}

TEST_P(NvrtcFor, CompilesTheProbes) {
  Signature every_type{.in_place = {{}}};
  for (const ElementType type : every<ElementType>()) every_type.inputs.push_back({"", scalar_type(type)});
  expect_to_compile(probe_sources(), GetParam(), probes::all_kernels_for_verifying(every_type));
}

INSTANTIATE_TEST_SUITE_P(Sm, NvrtcFor, testing::Values(GTUNE_OLDEST_SM, 90, 120),
                         testing::PrintToStringParamName());

TEST_F(Nvrtc, ATypoIsACompileErrorWithItsLog) {
  const Family& faulty = faulty_family();
  const runtime::Job job = faulty.job({"faulty", {8, 8}}, {{"variant", "typo"}});

  const Build build = build_with(faulty.sources(), 90, needs_of(job, {}).kernels);

  EXPECT_EQ(build.status, Status::kCompileError);
  EXPECT_THAT(build.log, HasSubstr("\"cuont\" is undefined"));
}

TEST_F(Nvrtc, TooMuchSharedMemoryIsInvalidAndNoFaultOfTheSource) {
  constexpr std::string_view kText = R"(
      namespace user {
      template <int Count>
      __global__ void reverse(float* data) {
        __shared__ float tile[Count];
        tile[threadIdx.x] = data[threadIdx.x];
        __syncthreads();
        data[threadIdx.x] = tile[Count - 1 - threadIdx.x];
      }
      })";

  EXPECT_EQ(build_text(kText, "user::reverse<1000000>").status, Status::kInvalid);
  EXPECT_GE(build_text(kText, "user::reverse<256>").reports.at(0).static_shared_bytes, 1024);
}

TEST_F(Nvrtc, AnUnknownArchitectureIsRefusedWithThoseItKnows) {
  EXPECT_THAT(build_text("__global__ void k() {}", "k", 13).log,
              AllOf(HasSubstr("cannot compile for sm_13"), HasSubstr("sm_90")));
}

}  // namespace
}  // namespace gtune
